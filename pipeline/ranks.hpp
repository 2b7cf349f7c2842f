#pragma once

#include <span>
#include <variant>

#include "core/methods/grid/imaging.hpp"
#include "io/sky/model_file.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/plans/job_predictor.hpp"
#include "pipeline/selection/selection.hpp"

// The pipeline's seam for mpi/: all that a command does differently on several ranks.

namespace skymodel {

class ImagingPlan;

namespace io {

struct RowSurvey;

/// What is known of a job when its output is started.
struct OutputRequest {
  std::vector<std::string> history;  ///< The lines to add.
  const Selection& selection;
  double seconds_per_cell;  ///< Estimated, to predict one row and channel in this process.
};

/// Makes an image whose grid is too large for one rank, so that each holds a slab.
class SlabImager {
 public:
  /// Some whole rows of an image.
  struct Strip {
    std::size_t first_row = 0;
    std::vector<double> pixels = {};
  };

  virtual ~SlabImager() = default;

  /// Grids every rank's rows, with `memory` for each slab, and returns this rank's strip.
  virtual Strip image(const ImagingPlan& plan, const GridDesign& design, std::size_t memory,
                      const RowSource& source, int threads, Progress& progress) = 0;

  /// The root's `take` gets every rank's strip, one at a time and in order.
  virtual void gather_strips(Strip strip, const std::function<void(Strip&)>& take) = 0;
};

/// The processes that do a job together, numbered from 0, the root. This class is one process on
/// its own, and mpi/ derives the class for several. Every rank makes each call, in the same order.
class Ranks {
 public:
  using Broadcast = std::variant<Paths*, std::vector<ModelFile>*, std::vector<Triple>*, RowSurvey*,
                                 std::vector<Outcome>*, Warnings*, std::vector<double>*>;
  using Gathered = std::variant<std::vector<std::string>*, Warnings*, std::vector<Outcome>*>;
  using Reduced = std::variant<std::span<double>, std::span<std::uint8_t>, Findings*>;

  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  bool is_root() const { return rank() == 0; }

  /// Gives everyone the root's value.
  virtual void broadcast(Broadcast /*value*/) {}
  /// The root gets everyone's items, in the order of the ranks. The others are left with none.
  virtual void gather(Gathered /*items*/) {}
  /// The root gets the sums of numbers, the union of bits, or the merged findings.
  virtual void reduce(Reduced /*value*/) {}
  /// Sends to one rank while it receives from another. Only the ranks that take part call it.
  virtual void exchange(std::span<const float> sent, int /*to*/, std::span<float> received,
                        int /*from*/) {
    std::ranges::copy(sent, received.begin());
  }

  /// Ends every rank with the exception that is being handled. It is for one rank alone, whose
  /// unwinding might wait for the others. A process on its own returns, and unwinds.
  virtual void abort() {}

  /// Throws on a rank that finds other files at these paths than the root does, or none.
  virtual void require_shared(const Paths& /*paths*/) {}

  /// The root opens it first, and holds its lock for all.
  virtual std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path,
                                               const OpenOptions& options) {
    return open_visibility_file(path, options);
  }

  /// The rows that this rank is to read, in a job that writes none.
  virtual std::vector<IndexRange> own_rows(const Selection& selection,
                                           const RowGranularity& /*granularity*/,
                                           double /*seconds_per_cell*/) {
    return {{0, selection.description.rows}};
  }

  /// `file` then reads this rank's rows only. Everyone writes and flushes, and the root finishes.
  virtual std::unique_ptr<BlockSink> start_copy(VisibilityFile& file,
                                                const Destination& destination,
                                                const OutputRequest& job, std::size_t memory) {
    return file.start_copy(destination, job.history, memory);
  }

  /// Plans that cut a model image's grid into a slab for each rank. Empty if one rank can hold the
  /// grid for each of these.
  virtual MakeJobPredictor slab_planner(const std::vector<Problem>& /*problems*/) { return {}; }

  /// Null if there is one rank.
  virtual SlabImager* slab_imager() { return nullptr; }
};

inline Ranks& one_rank() {
  static Ranks ranks;
  return ranks;
}

}  // namespace io
}  // namespace skymodel
