// What each method costs on one nominal GPU. The figures are counts of instructions, and none is a
// measurement. docs/gpu.md explains them, and derives the limits of float.

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "cuda/delay/kernel.hpp"
#include "cuda/methods.hpp"
#include "engine/costs/cost_model.hpp"

namespace skymodel {
namespace {

constexpr double instruction_seconds = 1 / 2e12;
/// An instruction in double counts as 2 on the best GPUs, and as 64 on consumer ones.
constexpr double double_cost = 8;
/// To load cuFFT and make its plans.
constexpr double fft_planning_seconds = 0.1;

double cost_in(bool in_float) {
  return in_float ? 1 : double_cost;
}

bool is_smeared(const Sources& sources) {
  return sources.earth.turning() || sources.channels.front().width != 0;
}

/// For one source on one row, in one layer: its path, two fractions of it, and its taper.
double source_instructions(const Sources& sources, const Expansion& group) {
  return 20 + double_cost * (12 + (group.shape == ShapeKind::point ? 0 : 12) +
                             (is_smeared(sources) ? 90 : 0));
}

double layered_seconds(const Sources& sources, const Expansion& group, double each_source,
                       double each_layer) {
  return instruction_seconds * group.rank() * sources.planes.count *
         (static_cast<double>(group.members.size()) * each_source + each_layer);
}

double delay_batches(const Expansion& group) {
  return static_cast<double>(divide_up(group.members.size(), cuda::sources_per_delay_batch));
}

class GpuCosts : public CostModel {
 public:
  explicit GpuCosts(bool has_fft)
      : CostModel({.startup_seconds = fft_planning_seconds,
                   .segment_seconds = 1e-3,  // To upload its tables.
                   .flux_bytes = 16,
                   .narrowest_run = 16,  // Less would only cut up the direct kernel's tiles.
                   .holds_all_tables = true,
                   .has_fft = has_fft}) {}

  bool direct_in_float(const Sources& sources, double accuracy) const override {
    return cuda::direct_in_float(sources, accuracy);
  }

  /// Errors are of three kinds: those that are independent for each source, those that coinciding
  /// sources share, and a bias that shows only where this group cancels another.
  bool layers_in_float(Method method, const Expansion& group, const ErrorBudget& budget,
                       const std::optional<DelayDesign>& design) const override {
    double independent = 3e-6;
    double shared = 4e-7;
    if (method == Method::delay) {
      // The correction magnifies rounding, but one channel may have three times the error.
      const double gain = design ? design->correction(group.run, 0) / 3 : 1;
      independent = gain * (2.5e-6 + 5e-8 * std::sqrt(delay_batches(group)));
      shared = gain * 5e-8;
    }
    return std::max({independent * budget.spread, shared * group.sum,
                     3e-7 * budget.cancellable(group.sum)}) <= budget.error;
  }

  double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                        std::size_t channels, bool in_float) const override {
    double term = 6 + 2 * sources.planes.count + (shape == ShapeKind::point ? 0 : 4);
    if (is_round(shape) || is_smeared(sources)) {
      term = (term + 120) * double_cost;
    } else if (!in_float) {
      term = (term + 30) * double_cost;
    }
    return instruction_seconds * term * static_cast<double>(count * channels);
  }

  double factored_seconds(const Sources& sources, const Expansion& group,
                          bool in_float) const override {
    const auto tiles = static_cast<double>(divide_up(group.run.count, in_float ? 512 : 128));
    const auto channels = static_cast<double>(round_up(group.run.count, in_float ? 128 : 32));
    const double staging =
        source_instructions(sources, group) + (in_float ? 250 : 200 * double_cost);
    const double products = 2.6 * channels * cost_in(in_float);
    return layered_seconds(sources, group, tiles * staging + products, 60 * channels);
  }

  double delay_seconds(const Sources& sources, const Expansion& group, const DelayDesign& design,
                       bool in_float) const override {
    const auto cells = static_cast<double>(design.cells);
    const double source =
        source_instructions(sources, group) + cost_in(in_float) * (40 + 24 * design.kernel.width());
    const double layer =
        15'000 * delay_batches(group) + cells * (100 + 4 * cost_in(in_float) * std::log2(cells));
    return layered_seconds(sources, group, source, layer);
  }

  double degridded_frequencies(const GridWork& work, const GridReach& /*reach*/,
                               const Baseline& /*row*/) const override {
    return static_cast<double>(work.channels.size());
  }

  double degrid_seconds(const GridWork& work, const GridDesign& design, double interpolations,
                        std::size_t /*sweeps*/) const override {
    const auto& [u, v, w] = design.axes;
    const double each = 200 * double_cost +
                        cost_in(work.in_float) * v.width * w.width * (4 * u.width + 2 * v.terms);
    return instruction_seconds * work.layers * interpolations * each;
  }

  double transform_seconds(const GridWork& work, const GridDesign& design) const override {
    const auto cells =
        static_cast<double>(design.pairs() * design.fft_sizes[0] * design.fft_sizes[1]);
    return fft_planning_seconds +
           instruction_seconds * work.layers * cells * (300 + 100 * cost_in(work.in_float));
  }
};

}  // namespace

const CostModel& gpu_costs(bool has_fft) {
  static const GpuCosts with_fft(true);
  static const GpuCosts without_fft(false);
  return has_fft ? with_fft : without_fft;
}

double seconds_left_for_a_gpu(double seconds_on_one_core, double samples) {
  // Round figures for a desktop.
  constexpr double cpu_cores = 5;
  constexpr double copied_samples_per_second = 1e9;
  constexpr double start_up_seconds = 0.5;
  return seconds_on_one_core / cpu_cores - samples / copied_samples_per_second - start_up_seconds;
}

}  // namespace skymodel
