// What each method costs on one GPU. The figures are counts of instructions, and none is a
// measurement. docs/internals/cuda.md explains them, and derives the limits of float.

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "core/base/arithmetic.hpp"
#include "cuda/delay/kernel.hpp"
#include "cuda/direct/spacings.hpp"
#include "cuda/jones/kernel.hpp"
#include "cuda/methods.hpp"
#include "engine/costs/cost_model.hpp"

namespace skymodel {
namespace {

/// To load cuFFT and make its plans.
constexpr double fft_planning_seconds = 0.1;

/// The clock is a round figure, so that choices repeat, and half of the cycles are taken as lost.
double seconds_an_instruction(const cuda::Speed& speed) {
  return 2 / (1.5e9 * speed.multiprocessors * speed.float_lanes);
}

bool is_smeared(const Sources& sources) {
  return sources.earth.turning() || sources.channels.front().width != 0;
}

double delay_batches(const Expansion& group) {
  return static_cast<double>(divide_up(group.members.size(), cuda::sources_per_delay_batch));
}

class GpuCosts : public CostModel {
 public:
  GpuCosts(bool has_fft, const cuda::Speed& speed)
      : CostModel({.startup_seconds = fft_planning_seconds,
                   .segment_seconds = 1e-3,  // To upload its tables.
                   .flux_bytes = 16,
                   .narrowest_run = 16,  // Less would only cut up the direct kernel's tiles.
                   .holds_all_tables = true,
                   .has_fft = has_fft}),
        speed_(speed) {}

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
      const double gain = design ? design->gain(group.run) / 3 : 1;
      independent = gain * (2.5e-6 + 5e-8 * std::sqrt(delay_batches(group)));
      shared = gain * 5e-8;
    }
    return std::max({independent * budget.spread, shared * group.sum,
                     3e-7 * budget.cancellable(group.sum)}) <= budget.error;
  }

  /// A grid must fit in a stream's working space.
  std::size_t most_comb_cells(std::size_t channels) const override {
    return std::bit_floor(16 *
                          std::min<std::size_t>(round_up(channels, cuda::channel_granule), 1024));
  }

  double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                        std::size_t channels, bool in_float) const override {
    const bool gaussian = shape != ShapeKind::point;
    const bool general = needs_direct_sum(shape) || is_smeared(sources);
    double instructions = 0;
    if (general || !in_float) {
      double term = (general ? 126 : 36) + 2 * sources.planes.count + (gaussian ? 4 : 0);
      if (shape == ShapeKind::shapelet) term += 4 * shapelet_entries(sources, count);
      instructions = double_cost_ * term * static_cast<double>(channels);
    } else {
      // The first channels stand for any others.
      const auto some = std::span(sources.channels).first(channels);
      for (const cuda::Spacing& each : cuda::spacings_of(some, speed_)) {
        instructions +=
            term_instructions(sources, gaussian, each) * static_cast<double>(each.channels.count);
      }
    }
    return instruction_seconds_ * instructions * static_cast<double>(count);
  }

  double factored_seconds(const Sources& sources, const Expansion& group,
                          bool in_float) const override {
    const auto tiles = static_cast<double>(divide_up(group.run.count, in_float ? 512 : 128));
    const auto channels = static_cast<double>(round_up(group.run.count, in_float ? 128 : 32));
    const double staging =
        source_instructions(sources, group) + (in_float ? 250 : 200 * double_cost_);
    const double products = 2.6 * channels * cost_in(in_float);
    return layered_seconds(sources, group, tiles * staging + products,
                           (50 + 5 * double_cost_) * channels);
  }

  double delay_seconds(const Sources& sources, const Expansion& group, const DelayDesign& design,
                       bool in_float) const override {
    const auto cells = static_cast<double>(design.cells);
    const double source =
        source_instructions(sources, group) + cost_in(in_float) * (40 + 24 * design.kernel.width());
    const double layer =
        15'000 * delay_batches(group) +
        cells * (100 + 3 * double_cost_ + 4 * cost_in(in_float) * std::log2(cells));
    const double taps =
        design.comb ? design.comb->kernel.width() * static_cast<double>(group.run.count) : 0;
    return layered_seconds(sources, group, source, layer + taps * (6 + 2 * cost_in(in_float)));
  }

  double degridded_frequencies(const GridWork& work, const GridReach& /*reach*/,
                               const Baseline& /*row*/) const override {
    return static_cast<double>(work.channels.size());
  }

  double degrid_seconds(const GridWork& work, const GridDesign& design, double interpolations,
                        std::size_t /*sweeps*/) const override {
    const auto& [u, v, w] = design.axes;
    const double each = 200 * double_cost_ +
                        cost_in(work.in_float) * v.width * w.width * (4 * u.width + 2 * v.terms);
    return instruction_seconds_ * work.layers * interpolations * each;
  }

  double transform_seconds(const GridWork& work, const GridDesign& design) const override {
    const auto cells =
        static_cast<double>(design.pairs() * design.fft_sizes[0] * design.fft_sizes[1]);
    double instructions = cells * (300 + 100 * cost_in(work.in_float));
    if (design.gaussian_kernel) {
      instructions += static_cast<double>(design.pairs()) * work.gaussian_cells(design) *
                      (60 + 100 * double_cost_);
    }
    return fft_planning_seconds + instruction_seconds_ * work.layers * instructions;
  }

 private:
  double cost_in(bool in_float) const { return in_float ? 1 : double_cost_; }

  /// For one source on one row, in one layer: its path, two fractions of it, and its taper.
  double source_instructions(const Sources& sources, const Expansion& group) const {
    return 20 + double_cost_ * (12 + (group.shape == ShapeKind::point ? 0 : 12) +
                                (is_smeared(sources) ? 90 : 0));
  }

  double layered_seconds(const Sources& sources, const Expansion& group, double each_source,
                         double each_layer) const {
    return instruction_seconds_ * group.rank() * sources.planes.count *
           (static_cast<double>(group.members.size()) * each_source + each_layer);
  }

  /// In float: for a term with its own phase, or for one of a tile that steps through channels.
  double term_instructions(const Sources& sources, bool gaussian,
                           const cuda::Spacing& spacing) const {
    const double products = 2.0 * sources.planes.count;
    if (!spacing.stepped) return 43 + products + (gaussian ? 48 : 0);
    const std::size_t count = spacing.channels.count;
    const auto tiles = static_cast<double>(divide_up(count, sources.planes.count <= 2 ? 64 : 32));
    const double staging = 40 + double_cost_ * (gaussian ? 21 : 12);
    return 6 + products + (gaussian ? 4 : 0) + tiles * staging / static_cast<double>(count);
  }

  cuda::Speed speed_;
  double double_cost_ = speed_.double_cost();
  double instruction_seconds_ = seconds_an_instruction(speed_);
};

}  // namespace

const CostModel& gpu_costs(bool has_fft, const cuda::Speed& speed) {
  static std::mutex mutex;
  static std::map<std::pair<bool, cuda::Speed>, GpuCosts> models;
  const std::scoped_lock lock(mutex);
  return models.try_emplace({has_fft, speed}, has_fft, speed).first->second;
}

double jones_term_seconds(const cuda::Speed& speed, JonesKind kind, int nodes, bool in_float) {
  const double parameters = kind == JonesKind::scalar ? 1 : max_planes;
  const double product = kind == JonesKind::scalar ? 25 : 130;
  const double tile = in_float ? cuda::interpolated_tile<float> : cuda::interpolated_tile<double>;
  const double value = nodes == 0 ? product : nodes * (2.25 * parameters + product / tile);
  const double path = nodes == 0 ? 6 : 9 / tile;
  const double instructions = (in_float ? 1 : speed.double_cost()) * (value + 30 + 4 * parameters);
  return seconds_an_instruction(speed) * (instructions + speed.double_cost() * path);
}

double seconds_left_for_a_gpu(double seconds_on_one_core, double samples) {
  // Round figures for a desktop.
  constexpr double cpu_cores = 5;
  constexpr double copied_samples_per_second = 1e9;
  constexpr double start_up_seconds = 0.5;
  return seconds_on_one_core / cpu_cores - samples / copied_samples_per_second - start_up_seconds;
}

}  // namespace skymodel
