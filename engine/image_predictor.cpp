#include "engine/image_predictor.hpp"

#include <algorithm>

#include "core/base/memory_budget.hpp"
#include "engine/distributed.hpp"
#include "engine/options.hpp"
#include "engine/short_work.hpp"

namespace skymodel {

std::vector<VisibilityBlock> stretches_of(const VisibilityBlock& block, const ImageSky& sky,
                                          bool in_band) {
  std::vector<VisibilityBlock> stretches;
  const std::size_t end = block.first_channel + shape_of(block)[1];
  for (std::size_t first = block.first_channel, next = first; first < end; first = next) {
    const Channel& start = sky.channels[first];
    while (next < std::min(end, first + longest_run) && sky.channels[next].width == start.width &&
           sky.in_band(sky.channels[next]) == sky.in_band(start)) {
      ++next;
    }
    if (in_band != (!sky.empty() && sky.in_band(start))) continue;
    stretches.push_back(with_channels(block, {first, next - first}));
  }
  return stretches;
}

ImagePredictor::ImagePredictor(ImagePlan plan, Observation observation, std::size_t spare_memory,
                               std::shared_ptr<StripCache> strips, const cpu::Cores& cores)
    : plan_(std::move(plan)),
      observation_(std::move(observation)),
      spare_memory_(spare_memory),
      strips_(std::move(strips)),
      cores_(cores) {}

void ImagePredictor::run(const VisibilityBlock& block, Operation operation,
                         Progress& progress) const {
  for (const VisibilityBlock& stretch : stretches_of(block, plan_.sky, false)) {
    constexpr double seconds_a_sample = 2e-9;
    const auto [rows, channels, correlations] = shape_of(stretch);
    const ShortWork short_work(rows * channels * correlations, seconds_a_sample);
    if (operation == Operation::predict) zero_usable_rows(stretch, cores_.threads);
  }
  if (stretches_of(block, plan_.sky).empty()) return;
  cpu::Work work(block, operation, progress);
  if (plan_.kept) from_kept_grid(*plan_.kept, work);
  if (progress.advance(0)) from_own_grid(work);
  from_points(work);
}

/// A grid takes the same rows at every channel.
void ImagePredictor::degrid(const cpu::Grid& grid, std::size_t sweeps, cpu::Work& work) const {
  const cpu::Work whole = work;
  for (const VisibilityBlock& stretch : stretches_of(whole.block, plan_.sky)) {
    Layering layering = plan_.sky.layering(stretch.first_channel, shape_of(stretch)[1]);
    layering.sources /= sweeps;
    cpu::Work own = whole;
    own.block = stretch;
    grid.degridder(plan_.sky, layering, {})->take(own);
    work.rows = std::move(own.rows);
  }
}

void ImagePredictor::from_kept_grid(const GridPlan& plan, cpu::Work& work) const {
  const cpu::Grid* const grid = kept_.get([&] {
    auto made = cpu::Grid::make(plan.design, plan_.layers(), plan.room, plan.in_float, cores_);
    const auto sky = cpu::pixel_rows(plan_.sky, plan.design, cores_.isa);
    if (!made->transform_sky(sky, 0, work.progress)) made.reset();
    return made;
  });
  const ShortWork short_work(work.rows.size(), plan.seconds_per_row);
  if (grid != nullptr) degrid(*grid, 1, work);
}

void ImagePredictor::from_own_grid(cpu::Work& work) const {
  std::vector<Baseline> rows;
  for (const std::size_t index : work.rows) {
    if (const Baseline row = baseline_of(work.block, index); row.usable()) rows.push_back(row);
  }
  const std::optional<GridPlan> own_plan = plan_.grid_for(std::move(rows), spare_memory_);
  if (!own_plan) return;
  const GridPlan& plan = *own_plan;
  if (plan.bytes > PlanMemory{spare_memory_}.strips()) strips_->clear();
  const auto grid = cpu::Grid::make(plan.design, plan_.layers(), plan.room, plan.in_float, cores_);
  const auto sky = cpu::pixel_rows(plan_.sky, plan.design, cores_.isa);
  cpu::Work next = work;
  for (std::size_t sweep = 0; sweep < plan.sweeps; ++sweep) {
    if (!grid->transform_sky(sky, sweep * plan.room, work.progress)) return;
    cpu::Work own = next;
    degrid(*grid, plan.sweeps, own);
    work.rows = std::move(own.rows);
    if (sweep > 0) continue;
    if (next.operation == Operation::predict) next.operation = Operation::add;
    // These have had their whole flux, and not one sweep's part of it.
    std::erase_if(next.rows, [&](std::size_t row) { return baseline_of(work.block, row).zero(); });
  }
}

/// All the strips seldom fit in the memory, so they cannot be planned ahead. Those that do are
/// kept.
std::shared_ptr<const BlockPlanner> ImagePredictor::strip_for(std::size_t index,
                                                              const VisibilityBlock& block) const {
  const std::tuple key(&plan_, index, channels_of(block));
  const bool keep = strips_->holds(key) || strips_->has_room_for(plan_.strip_bytes());
  const auto make = [&]() -> StripCache::Entry {
    Options options = plan_.options_of_strips();
    options.memory = PlanMemory{spare_memory_}.strips();
    options.expected_rows = std::max(shape_of(block)[0], keep ? options.expected_rows : 0);
    const SkyModel strip = plan_.strip(index);
    if (strip.components.empty()) return {nullptr, 0};
    const auto planner = std::make_shared<BlockPlanner>(
        std::make_shared<Sources>(strip, observation_, smearing_of(options)), channels_of(block),
        options, cores_);
    return {planner, planner->bytes()};
  };
  return keep ? strips_->get(key, make) : make().plan;
}

void ImagePredictor::from_points(const cpu::Work& work) const {
  const ShortWork short_work(work.rows.size(), plan_.point_seconds());
  cpu::Work own = work;
  for (const VisibilityBlock& stretch : stretches_of(work.block, plan_.sky)) {
    if (!work.progress.advance(0)) return;
    own.block = stretch;
    cpu::sum_in_double(own, cores_.threads, [&](const VisibilityBlock& sums) {
      zero_usable_rows(sums, cores_.threads);
      for (std::size_t index = 0; index < plan_.strips() && work.progress.advance(0); ++index) {
        const auto strip = strip_for(index, sums);
        if (strip) strip->run(sums, Operation::add, work.progress);
      }
    });
  }
}

}  // namespace skymodel
