#pragma once

#include "core/base/communicator.hpp"
#include "engine/distributed.hpp"
#include "engine/imaging_plan.hpp"

// Prediction and imaging on the CPU, with a grid that is cut into a slab for each rank.

namespace skymodel::mpi {

/// Whether an image's grid would pay, but not even a pair of its planes fits in the memory.
bool needs_slabs(const SkyModel& model, const Observation& observation, const Options& options);

class SlabPredictor {
 public:
  /// `model` must outlive this.
  SlabPredictor(Communicator& comm, const SkyModel& model, Observation observation,
                const Options& options);

  /// Every rank calls this at once, with the same channels and at least one row.
  void predict(const VisibilityBlock& block) const;

  const Explanation& explain() const { return explanation_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Predictor plan_components() const;
  /// For the shortest of all the ranks' rows.
  std::optional<GridDesign> widest_that_fits(const ImagePlan& image,
                                             std::span<const Baseline> rows) const;
  void add_from_slabs(const ImagePlan& image, const GridDesign& design,
                      const VisibilityBlock& block, std::span<const Baseline> rows) const;
  void add_image(const ImagePlan& image, VisibilityBlock block) const;

  Communicator& comm_;
  const SkyModel& model_;
  Observation observation_;
  std::size_t memory_;
  Options share_;
  std::vector<ImagePlan> images_;
  Explanation explanation_;
  std::vector<std::string> warnings_;
};

/// Some whole rows of an image.
struct ImageStrip {
  std::size_t first_row = 0;
  std::vector<double> pixels = {};
};

/// Grids every rank's rows, with `memory` for each slab, and returns this rank's strip.
ImageStrip image_in_slabs(Communicator& comm, const ImagingPlan& plan, const GridDesign& design,
                          std::size_t memory, const RowFeed& feed, Progress& progress, int threads);

/// The root's `take` gets every rank's strip, one at a time and in order.
void gather_strips(Communicator& comm, ImageStrip strip,
                   const std::function<void(std::size_t, std::vector<double>&)>& take);

}  // namespace skymodel::mpi
