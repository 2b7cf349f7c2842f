// The costs here are counts of instructions on one nominal GPU. None is a measurement.
// docs/gpu.md explains them, and derives the limits of float.

#include "engine/gpu_layout.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "cuda/delay/kernel.hpp"
#include "cuda/direct/direct.hpp"
#include "engine/costs.hpp"

namespace skymodel {
namespace {

constexpr double gpu_instruction_seconds = 1 / 2e12;
/// An instruction in double takes 2 turns on the best GPUs, and 64 on consumer ones.
constexpr double double_turns = 8;
/// To upload a segment's tables, and for all of them to load cuFFT and make its plans.
constexpr double segment_seconds = 1e-3;
constexpr double gpu_planning_seconds = 0.1;

class GpuPlanner {
 public:
  GpuPlanner(const Sources& sources, const Options& options, bool has_fft)
      : sources_(sources),
        options_(options),
        has_fft_(has_fft),
        direct_in_float_(cuda::direct_in_float(sources, options.accuracy)),
        smeared_(sources.earth.turning() || sources.channels.front().width != 0) {
    for (const Batch& batch : sources.batches) {
      all_instructions_ += batch.count * term_instructions(batch.shape);
    }
  }

  Segment all_direct(std::size_t first, std::size_t count) const {
    return {first, count, {direct_part(sources_.sources.size(), all_instructions_, count)}};
  }

  /// Whether the direct sum of some channels outlasts `seconds` of planning.
  bool repays(double seconds, std::size_t channels) const {
    return !automatic() || static_cast<double>(options_.expected_rows) *
                                   seconds_per_row({all_direct(0, channels)}) >
                               2 * seconds;
  }

  /// `offer` is a layout for the CPU.
  Segment revise(Segment offer) {
    Segment segment = {offer.first, offer.count};
    std::optional<ErrorBudget> budget;
    Members rest;
    for (Part& part : offer.parts) {
      if (part.method != Method::direct || part.grid) {
        if (!budget) budget.emplace(sources_, part.expansion.run, options_.accuracy);
        if (part.grid ? keep_grid(part, *budget) : choose_method(part, *budget)) {
          segment.parts.push_back(std::move(part));
          continue;
        }
      }
      rest.insert(rest.end(), part.expansion.members.begin(), part.expansion.members.end());
    }
    if (segment.parts.empty()) return all_direct(offer.first, offer.count);
    if (rest.empty()) return segment;

    std::ranges::sort(rest);
    double instructions = 0;
    for (const std::uint32_t index : rest)
      instructions += term_instructions(sources_.shape_of(index));
    segment.parts.push_back(direct_part(rest.size(), instructions, offer.count));
    segment.parts.back().expansion.members = std::move(rest);
    return segment;
  }

 private:
  bool automatic() const { return options_.method == Method::automatic; }

  double term_instructions(ShapeKind shape) const {
    const double plain = 6 + 2 * sources_.planes.count + (shape == ShapeKind::point ? 0 : 4);
    if (shape > ShapeKind::gaussian || smeared_) return (plain + 120) * double_turns;
    return direct_in_float_ ? plain : (plain + 30) * double_turns;
  }

  Part direct_part(std::size_t count, double instructions, std::size_t channels) const {
    return {
        .in_float = direct_in_float_,
        .sources = count,
        .seconds_per_row = gpu_instruction_seconds * instructions * static_cast<double>(channels)};
  }

  /// For one source on one row, in one layer: its path, two fractions of it, and its taper.
  double source_term_instructions(const Expansion& group) const {
    return 20 +
           double_turns * (12 + (group.shape == ShapeKind::point ? 0 : 12) + (smeared_ ? 90 : 0));
  }

  double layered_seconds(const Expansion& group, double each_source, double each_layer) const {
    return gpu_instruction_seconds * group.rank() * sources_.planes.count *
           (static_cast<double>(group.members.size()) * each_source + each_layer);
  }

  /// Errors are of three kinds: those that are independent for each source, those that coinciding
  /// sources share, and a bias that shows only where this group cancels another.
  static bool float_keeps(const Expansion& group, const ErrorBudget& budget, double independent,
                          double shared) {
    const double cancelled = std::min(group.sum, budget.sum - group.sum);
    return std::max({independent * budget.spread, shared * group.sum, 3e-7 * cancelled}) <=
           budget.error;
  }

  Part factored_part(const Expansion& group, const ErrorBudget& budget) const {
    const bool in_float = float_keeps(group, budget, 3e-6, 4e-7);
    const std::size_t count = group.run.count;
    const auto tiles = static_cast<double>(divide_up(count, in_float ? 512 : 128));
    const auto channels = static_cast<double>(round_up(count, in_float ? 128 : 32));
    const double staging = source_term_instructions(group) + (in_float ? 250 : 200 * double_turns);
    const double correlation = 2.6 * channels * (in_float ? 1 : double_turns);
    return {
        .method = Method::factored,
        .in_float = in_float,
        .seconds_per_row = layered_seconds(group, tiles * staging + correlation, 60 * channels)};
  }

  std::optional<Part> delay_part(const Expansion& group, const ErrorBudget& budget) const {
    const auto count = static_cast<double>(group.members.size());
    const double loads = std::ceil(count / cuda::sources_per_load);
    const auto float_keeps_with = [&](double gain) {
      return float_keeps(group, budget, gain * (2.5e-6 + 5e-8 * std::sqrt(loads)), gain * 5e-8);
    };
    std::optional<DelayDesign> design;
    if (float_keeps_with(1)) design = DelayDesign::make(group.run, budget, true);
    // The correction magnifies rounding, but one channel may have three times the error.
    const auto edge = static_cast<double>(DelayDesign::carrier(group.run));
    const bool in_float =
        design &&
        float_keeps_with(design->kernel.correction(edge / static_cast<double>(design->cells)) / 3);
    if (!in_float) design = DelayDesign::make(group.run, budget, false);
    if (!design) return {};

    const double turns = in_float ? 1 : double_turns;
    const auto cells = static_cast<double>(design->cells);
    const double source =
        source_term_instructions(group) + turns * (40 + 24 * design->kernel.width());
    const double layer = 15'000 * loads + cells * (100 + 4 * turns * std::log2(cells));
    return Part{.method = Method::delay,
                .delay = std::move(design),
                .in_float = in_float,
                .seconds_per_row = layered_seconds(group, source, layer)};
  }

  /// False if the part is better left to the direct sum.
  bool choose_method(Part& part, const ErrorBudget& budget) {
    const Expansion& group = part.expansion;
    std::optional<Part> best;
    if (options_.method != Method::factored && has_fft_) best = delay_part(group, budget);
    if (options_.method != Method::delay) {
      Part factored = factored_part(group, budget);
      if (!best || factored.seconds_per_row < best->seconds_per_row) best = std::move(factored);
    }
    if (!best) return false;
    if (automatic()) {
      const double instructions =
          static_cast<double>(part.sources) * term_instructions(group.shape);
      const std::size_t bytes = part.sources * (80 + 16 * group.rank() * sources_.planes.count);
      if (direct_part(part.sources, instructions, group.run.count).seconds_per_row <=
              best->seconds_per_row ||
          table_bytes_ + bytes > options_.memory) {
        return false;
      }
      table_bytes_ += bytes;
    }
    best->sources = part.sources;
    best->expansion = std::move(part.expansion);
    part = *std::move(best);
    return true;
  }

  /// Finds the longer rows a method.
  bool keep_grid(Part& part, const ErrorBudget& budget) {
    GridChoice grid = std::move(part.grid).value();
    if (part.method == Method::direct || !choose_method(part, budget)) {
      Expansion group = std::move(part.expansion);
      part = direct_part(part.sources,
                         static_cast<double>(part.sources) * term_instructions(group.shape),
                         group.run.count);
      part.expansion = std::move(group);
    }
    const Expansion& group = part.expansion;
    part.seconds_per_row =
        (1 - grid.share) * part.seconds_per_row +
        gpu_grid_seconds(grid, group.run.count, group.untapered_rank * sources_.planes.count,
                         options_.expected_rows);
    part.grid = std::move(grid);
    return true;
  }

  const Sources& sources_;
  const Options& options_;
  bool has_fft_;
  bool direct_in_float_;
  bool smeared_;
  double all_instructions_ = 0;  ///< For the direct sum of one sample.
  std::size_t table_bytes_ = 0;
};

}  // namespace

double gpu_grid_seconds(const GridChoice& grid, std::size_t channels, int layers,
                        std::size_t rows) {
  const GridDesign& design = grid.design;
  const auto& [u, v, w] = design.axes;
  const double turns = grid.in_float ? 1 : double_turns;
  const double sample =
      200 * double_turns + turns * v.width * w.width * (4 * u.width + 2 * v.terms);
  const auto cells =
      static_cast<double>(design.pairs() * design.fft_sizes[0] * design.fft_sizes[1]);
  const double once =
      gpu_planning_seconds + gpu_instruction_seconds * layers * cells * (300 + 100 * turns);
  return gpu_instruction_seconds * grid.share * layers * sample * static_cast<double>(channels) +
         once / static_cast<double>(std::max<std::size_t>(rows, 1));
}

Layout lay_out_for_gpu(const Sources& sources, const Options& options, bool has_fft) {
  GpuPlanner planner(sources, options, has_fft);
  const std::size_t channels = sources.channels.size();
  if (options.method == Method::direct || sources.sources.empty() ||
      !planner.repays(gpu_planning_seconds, channels)) {
    return {planner.all_direct(0, channels)};
  }
  Options expanding = options;
  expanding.method = Method::factored;
  const auto without_grid = [&](const ChannelRun& run) {
    // Narrower runs would only chop up the direct kernel's tiles.
    const bool narrow = options.method == Method::automatic && run.count < 16;
    if (narrow || !planner.repays(segment_seconds + expanding_seconds(sources), run.count)) {
      return planner.all_direct(run.first, run.count);
    }
    return planner.revise(lay_out(sources, run.first, run.count, expanding).front());
  };

  const std::vector<ChannelRun> runs = channel_runs(sources, 0, channels);
  const bool may_grid = has_fft && !options.typical_uvw.empty() &&
                        (options.method == Method::automatic || options.method == Method::grid);
  Options gridding = options;
  gridding.memory /= runs.size();
  Layout layout;
  for (const ChannelRun& run : runs) {
    Segment segment = without_grid(run);
    if (Layout offer = may_grid ? lay_out(sources, run.first, run.count, gridding) : Layout();
        has_grid(offer)) {
      offer.front() = planner.revise(std::move(offer.front()));
      if (options.method == Method::grid || seconds_per_row(offer) < seconds_per_row({segment})) {
        segment = std::move(offer.front());
      }
    }
    if (!layout.empty() && layout.back().all_direct() && segment.all_direct()) {
      layout.back() = planner.all_direct(layout.back().first, layout.back().count + segment.count);
    } else {
      layout.push_back(std::move(segment));
    }
  }
  return layout;
}

}  // namespace skymodel
