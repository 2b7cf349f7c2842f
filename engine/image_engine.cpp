#include "engine/image_engine.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/parcel.hpp"
#include "engine/mixture.hpp"
#include "engine/planner.hpp"
#include "engine/scratch.hpp"
#include "engine/slab_post.hpp"

namespace skymodel {
namespace {

/// Cuts a block where the image's band starts or ends, and where the channels' width changes.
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

template <typename Done>
void mask_rows(std::vector<Baseline>& pending, Done done) {
  for (Baseline& row : pending) {
    if (row.usable() && done(row)) row.u = NAN;
  }
}

}  // namespace

ImageEngine::ImageEngine(ImagePlan plan, Observation observation, std::size_t spare_memory,
                         const cpu::Cores& cores, Communicator& comm)
    : plan_(std::move(plan)),
      observation_(std::move(observation)),
      spare_memory_(spare_memory),
      cores_(cores),
      comm_(comm) {}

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

  if (comm_.size() > 1) from_slabs(task);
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

std::optional<GridDesign> ImageEngine::widest_that_fits(std::span<const Baseline> rows) const {
  const auto& [designer, in_float] = plan_.usual.value();
  const GridReach& reach = designer.reach();
  const auto length_of = [](const Baseline& row) { return std::hypot(row.u, row.v, row.w); };
  for (double limit = INFINITY;;) {
    Triple needed = {};
    double longest = 0;
    for (const Baseline& row : rows) {
      if (!row.usable() || !reach.can_average(row) || length_of(row) >= limit) continue;
      extend(needed, reach.needed_by(row));
      longest = std::max(longest, length_of(row));
    }
    std::optional<GridDesign> design = designer.design(agree_on(comm_, needed, extend));
    if (design && Slab(*design, 0, comm_.size()).room_in(spare_memory_, in_float) > 0)
      return design;
    limit = 0.8 * agree_on(comm_, longest, [](double& a, double b) { a = std::max(a, b); });
    if (limit == 0) return {};
  }
}

void ImageEngine::from_slabs(Task& task) const {
  if (!plan_.usual) return;
  const std::optional<GridDesign> design = widest_that_fits(task.pending);
  if (!design) return;
  const bool in_float = plan_.usual->in_float;
  const Slab slab(*design, comm_.rank(), comm_.size());
  const std::size_t pairs = plan_.layers() * design->pairs();
  const std::size_t room = std::min(pairs, slab.room_in(spare_memory_, in_float));

  // A row with no baseline gets the whole flux from any reader, so it is read just once.
  std::vector<Baseline> rows = task.pending;
  std::vector<Baseline> zeros = task.pending;
  mask_rows(rows, [](const Baseline& row) { return row.zero(); });
  mask_rows(zeros, [](const Baseline& row) { return !row.zero(); });
  if (task.operation == Operation::predict) {
    for (const VisibilityBlock& stretch : task.stretches) zero_usable_rows(stretch, cores_.threads);
    task.operation = Operation::add;
  }
  const auto grid = cpu::Grid::make(*design, plan_.layers(), room, in_float, cores_, comm_);
  const auto sky = cpu::pixel_rows(plan_.sky, *design, cores_.isa);
  SlabPost post(comm_, *design, plan_.sky.channels);
  for (std::size_t first = 0; first < pairs; first += room) {
    if (!grid->transform_sky(*sky, first, task.progress)) return;
    for (const VisibilityBlock& stretch : task.stretches) {
      const Layering layering = plan_.sky.layering(stretch.first_channel, shape_of(stretch)[1]);
      const auto degridder = grid->degridder(plan_.sky, layering, {});
      post.read(*degridder, with_baselines(stretch, rows),
                layering.sources / divide_up(pairs, room), task.progress);
      if (first == 0)
        degridder->apply(with_baselines(stretch, zeros), Operation::add, task.progress);
    }
  }
  mask_rows(task.pending, [&](const Baseline& row) { return design->reach.admit(row); });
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
