#include "engine/image_engine.hpp"

#include <algorithm>

#include "engine/distributed.hpp"
#include "engine/mixture.hpp"
#include "engine/planner.hpp"
#include "engine/scratch.hpp"

namespace skymodel {

std::vector<VisibilityBlock> stretches_of(const VisibilityBlock& block, const ImageSky& sky) {
  std::vector<VisibilityBlock> stretches;
  const std::size_t end = block.first_channel + shape_of(block)[1];
  for (std::size_t first = block.first_channel, next = first; first < end; first = next) {
    const Channel& start = sky.channels[first];
    while (next < std::min(end, first + longest_run) && sky.channels[next].width == start.width &&
           sky.in_band(sky.channels[next]) == sky.in_band(start)) {
      ++next;
    }
    stretches.push_back(channels_of(block, first, next - first));
  }
  return stretches;
}

namespace {

template <typename Done>
void mask_rows(std::vector<Baseline>& pending, Done done) {
  for (Baseline& row : pending) {
    if (row.usable() && done(row)) row.u = NAN;
  }
}

}  // namespace

ImageEngine::ImageEngine(ImagePlan plan, Observation observation, std::size_t spare_memory,
                         const cpu::Cores& cores)
    : plan_(std::move(plan)),
      observation_(std::move(observation)),
      spare_memory_(spare_memory),
      cores_(cores) {}

void ImageEngine::apply(const VisibilityBlock& block, Operation operation,
                        Progress& progress) const {
  const ImageSky& sky = plan_.sky;
  std::vector<Baseline> pending(shape_of(block)[0]);
  for (std::size_t row = 0; row < pending.size(); ++row) pending[row] = baseline_of(block, row);
  Task task = {{}, pending, operation, progress};
  for (const VisibilityBlock& stretch : stretches_of(with_baselines(block, pending), sky)) {
    if (!sky.dark() && sky.in_band(sky.channels[stretch.first_channel])) {
      task.stretches.push_back(stretch);
    } else if (operation == Operation::predict) {
      zero_usable_rows(stretch, cores_.threads);
    }
  }
  if (task.stretches.empty()) return;

  if (plan_.kept) from_kept_grid(*plan_.kept, task);
  if (progress.advance(0)) from_own_grid(task);
  for (const VisibilityBlock& stretch : task.stretches) {
    if (!progress.advance(0)) return;
    through_scratch(
        stretch, operation, cores_.threads, progress, [](const Baseline&) { return true; },
        [&](const VisibilityBlock& rows) { from_points(rows, progress); });
  }
}

void ImageEngine::read(const cpu::Grid& grid, std::size_t sweeps, const Task& task) const {
  for (const VisibilityBlock& stretch : task.stretches) {
    Layering layering = plan_.sky.layering(stretch.first_channel, shape_of(stretch)[1]);
    layering.sources /= sweeps;
    grid.degridder(plan_.sky, layering, {})->apply(stretch, task.operation, task.progress);
  }
}

void ImageEngine::from_kept_grid(const GridChoice& choice, const Task& task) const {
  const cpu::Grid* const grid = kept_.get([&] {
    auto made =
        cpu::Grid::make(choice.design, plan_.layers(), choice.room, choice.in_float, cores_);
    const auto sky = cpu::pixel_rows(plan_.sky, choice.design, cores_.isa);
    if (!made->transform_sky(*sky, 0, task.progress)) made.reset();
    return made;
  });
  if (grid == nullptr) return;
  read(*grid, 1, task);
  mask_rows(task.pending, [&](const Baseline& row) { return choice.design.reach.admit(row); });
}

void ImageEngine::from_own_grid(Task task) const {
  std::vector<Baseline> rows;
  std::ranges::copy_if(task.pending, std::back_inserter(rows), &Baseline::usable);
  const std::optional<GridChoice> choice = plan_.grid_for(std::move(rows), spare_memory_);
  if (!choice) return;
  const GridDesign& design = choice->design;
  const auto grid = cpu::Grid::make(design, plan_.layers(), choice->room, choice->in_float, cores_);
  const auto sky = cpu::pixel_rows(plan_.sky, design, cores_.isa);
  for (std::size_t sweep = 0; sweep < choice->sweeps; ++sweep) {
    if (!grid->transform_sky(*sky, sweep * choice->room, task.progress)) return;
    read(*grid, choice->sweeps, task);
    if (task.operation == Operation::predict) task.operation = Operation::add;
    // These have had their whole flux, and not one sweep's part of it.
    mask_rows(task.pending, [](const Baseline& row) { return row.zero(); });
  }
  mask_rows(task.pending, [&](const Baseline& row) { return design.reach.admit(row); });
}

void ImageEngine::from_points(const VisibilityBlock& rows, Progress& progress) const {
  Options options = plan_.options_of_strips();
  options.expected_rows = shape_of(rows)[0];
  options.memory = spare_memory_;
  zero_usable_rows(rows, cores_.threads);
  for (std::size_t index = 0; index < plan_.strips() && progress.advance(0); ++index) {
    const SkyModel strip = plan_.strip(index);
    if (strip.components.empty()) continue;
    Mixture(std::make_shared<Sources>(strip, observation_, smearing_of(options)), options, cores_)
        .apply(rows, Operation::add, progress);
  }
}

}  // namespace skymodel
