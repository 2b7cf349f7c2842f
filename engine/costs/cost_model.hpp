#pragma once

#include "core/methods/jones/jones_sum.hpp"
#include "core/methods/plan.hpp"
#include "cuda/speed.hpp"

namespace skymodel {

/// What a grid would be for.
struct GridWork {
  /// How many cells the sources cover, all told, for a design with a gaussian_kernel.
  double gaussian_cells(const GridDesign& design) const {
    const auto [variance, reach] = design.gaussian_kernel.value();
    return pi * reach * reach *
           (static_cast<double>(points) * variance +
            summed_variance * design.cells_per_cosine(0) * design.cells_per_cosine(1));
  }

  std::span<const Channel> channels;
  int layers;
  std::size_t points;  ///< To be spread. Pixels need not be.
  bool in_float;
  double summed_variance = 0;  ///< Of those that are spread with their shapes.
};

/// The mean size of a table, if all the model's shapelets make `count` sources.
inline double shapelet_entries(const Sources& sources, std::size_t count) {
  return count == 0 ? 0
                    : static_cast<double>(sources.shapelets.size()) / static_cast<double>(count);
}

/// All that the planner knows of a device: what each method costs there, and where float suffices.
/// The figures are fixed, and not this machine's, so that the planner's choices repeat. Times are
/// in seconds, and for one row unless they say otherwise.
class CostModel {
 public:
  struct Figures {
    double startup_seconds = 0;  ///< Once for a plan that is not all direct.
    double segment_seconds = 0;  ///< Once for each run of channels that is not.
    double sample_seconds = 0;   ///< To store one, or twice that after the direct sum.
    std::size_t flux_bytes = 8;  ///< In a table, for one source in one layer.
    /// `auto` gives `factored` and `delay` no narrower run.
    std::size_t narrowest_run = 1;
    /// The tables of every part are held at once, and so must fit in the memory together.
    bool holds_all_tables = false;
    bool has_fft = true;  ///< Which `delay` and `grid` need.
  };

  explicit CostModel(const Figures& own) : figures(own) {}
  virtual ~CostModel() = default;

  virtual bool direct_in_float(const Sources& sources, double accuracy) const = 0;
  /// For `factored` or `delay`. The latter is asked before it has a design, and again with one.
  virtual bool layers_in_float(Method method, const Expansion& group, const ErrorBudget& budget,
                               const std::optional<DelayDesign>& design) const = 0;

  /// For `delay` on so many uneven channels. It is a power of two.
  virtual std::size_t most_comb_cells(std::size_t channels) const = 0;

  virtual double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                                std::size_t channels, bool in_float) const = 0;
  virtual double factored_seconds(const Sources& sources, const Expansion& group,
                                  bool in_float) const = 0;
  virtual double delay_seconds(const Sources& sources, const Expansion& group,
                               const DelayDesign& design, bool in_float) const = 0;

  /// At how many frequencies a row is degridded.
  virtual double degridded_frequencies(const GridWork& work, const GridReach& reach,
                                       const Baseline& row) const = 0;
  /// For so many interpolations in each layer: one at each frequency, or several with smearing.
  virtual double degrid_seconds(const GridWork& work, const GridDesign& design,
                                double interpolations, std::size_t sweeps) const = 0;
  /// Once for the job.
  virtual double transform_seconds(const GridWork& work, const GridDesign& design) const = 0;

  /// To turn a method's sums into correlations.
  double storing_seconds(const StokesPlanes& planes, std::size_t channels, Method method) const {
    return static_cast<double>(channels * planes.mixes.size()) * figures.sample_seconds *
           (method == Method::direct ? 2 : 1);
  }

  /// Of a method's tables, for so many sources.
  std::size_t table_bytes(std::size_t sources, int layers) const {
    return sources * (80 + figures.flux_bytes * layers);
  }

  const Figures figures;
};

/// One nominal core.
const CostModel& cpu_costs();

/// One GPU, with cuFFT or without.
const CostModel& gpu_costs(bool has_fft = true, const cuda::Speed& speed = {});

/// For one term on one GPU, from tables of Jones terms at so many nodes. With none, the tables hold
/// every channel.
double jones_term_seconds(const cuda::Speed& speed, JonesKind kind, int nodes, bool in_float);

/// What a GPU has left for its sums, if it is to beat the CPU.
double seconds_left_for_a_gpu(double seconds_on_one_core, double samples);

// The rest is always the CPU's work.

/// How many nominal cores some of this machine's are worth. Only estimates may depend on it.
double nominal_cores(int threads);

/// To plan one run of channels.
double expanding_seconds(const Sources& sources);

/// For an image's pixels as points: to convert and plan them, and then for one row.
double pixel_conversion_seconds(std::size_t points);
double pixel_sum_seconds(std::size_t points, std::size_t channels, int layers);

}  // namespace skymodel
