#include <algorithm>

#include <fmt/format.h>

#include "core/methods/blocks.hpp"
#include "core/sky/validate.hpp"
#include "cpu/grid/grid.hpp"
#include "engine/gpus.hpp"
#include "engine/plan_model.hpp"
#include "mpi/collectives.hpp"
#include "mpi/ranks.hpp"
#include "mpi/row_exchange.hpp"

namespace skymodel::mpi {
namespace {

/// The others become unusable, which engines skip.
template <typename Keep>
std::vector<Baseline> only(std::span<const Baseline> rows, Keep keep) {
  std::vector<Baseline> kept(rows.begin(), rows.end());
  for (Baseline& row : kept) {
    if (row.usable() && !keep(row)) row.u = NAN;
  }
  return kept;
}

/// A design for the shortest of all the ranks' rows, as many as the slabs have room for.
std::optional<GridDesign> widest_that_fits(const Communicator& comm, const ImagePlan& image,
                                           std::span<const Baseline> rows, std::size_t memory) {
  if (!image.usual) return {};
  const auto& [designer, in_float] = *image.usual;
  const GridReach& reach = designer.reach();
  const auto length_of = [](const Baseline& row) { return std::hypot(row.u, row.v, row.w); };
  for (double limit = INFINITY; limit > 0;) {
    Triple needed = {};
    double longest = 0;
    for (const Baseline& row : rows) {
      if (!row.usable() || !reach.can_average(row) || length_of(row) >= limit) continue;
      extend(needed, reach.needed_by(row));
      longest = std::max(longest, length_of(row));
    }
    std::optional<GridDesign> design = designer.design(all_reduce(comm, needed, extend));
    if (design && Slab(*design, 0, comm.size()).room_in(memory, in_float) > 0) return design;
    limit = 0.8 * all_reduce(comm, longest, [](double& a, double b) { a = std::max(a, b); });
  }
  return {};
}

/// Adds the image to as many rows as the slabs can reach, and returns the others.
std::vector<Baseline> add_from_slabs(const Communicator& comm, const ImagePlan& image,
                                     const VisibilityBlock& block, const Options& options) {
  const ImageSky& sky = image.sky;
  const std::vector<VisibilityBlock> stretches = stretches_of(block, sky);
  if (sky.empty() || stretches.empty()) return {};
  std::vector<Baseline> rows(shape_of(block)[0]);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = baseline_of(block, row);
  const std::optional<GridDesign> design = widest_that_fits(comm, image, rows, options.memory);
  if (!design) return rows;
  // A row with no baseline gets the whole flux from any degridder, so it goes to just one.
  const std::vector<Baseline> zeros = only(rows, std::mem_fn(&Baseline::zero));
  const std::vector<Baseline> others = only(rows, std::not_fn(&Baseline::zero));

  const bool in_float = image.usual.value().in_float;
  const Decomposition slabs = decomposition_of(comm);
  const std::size_t pairs = image.layers() * design->pairs();
  const std::size_t room =
      std::min(pairs, slabs.slab_of(*design).room_in(options.memory, in_float));
  const cpu::Cores cores = {thread_count(options)};
  const auto grid = cpu::Grid::make(*design, image.layers(), room, in_float, cores, slabs);
  const auto pixels = cpu::pixel_rows(sky, *design, cores.isa);
  RowExchange exchange(comm, *design, sky.channels);
  Progress progress(options.progress, 0);
  for (std::size_t first = 0; first < pairs && grid->transform_sky(pixels, first, progress);
       first += room) {
    for (const VisibilityBlock& stretch : stretches) {
      const Layering layering = sky.layering(stretch.first_channel, shape_of(stretch)[1]);
      const auto degridder = grid->degridder(sky, layering, {});
      exchange.degrid(*degridder, with_baselines(stretch, others),
                      layering.sources / divide_up(pairs, room), progress);
      if (first == 0) degridder->apply(with_baselines(stretch, zeros), Operation::add, progress);
    }
  }
  progress.rethrow_if_cancelled();
  return only(rows, [&](const Baseline& row) { return !design->reach.admit(row); });
}

Options options_of_a_part(const io::Problem& problem) {
  Options share = share_of(problem.options, problem.model);
  share.device = "cpu";
  return share;
}

PlannedModel planned_components(const io::Problem& problem) {
  Options options = options_of_a_part(problem);
  // The images are reason enough to name the grid, whether or not it suits the components.
  if (options.method == Method::grid) options.method = Method::automatic;
  return plan_model({problem.model.components}, problem.observation, options);
}

/// Every rank calls this at once, with the same channels and at least one row. The model's parts
/// take turns, so each has all the memory.
void predict_in_slabs(const Communicator& comm, const io::Problem& problem,
                      const VisibilityBlock& block) {
  const auto run = [&](const PlannedModel& part, const VisibilityBlock& rows, Operation operation) {
    Progress progress(problem.options.progress, 0);
    part.run(rows, operation, progress);
    progress.rethrow_if_cancelled();
  };
  problem.model.components.empty() ? zero_usable_rows(block, thread_count(problem.options))
                                   : run(planned_components(problem), block, Operation::predict);
  for (const Image& pixels : problem.model.images) {
    Options options = options_of_a_part(problem);
    const ImagePlan image(pixels, problem.observation, options);
    options.memory = problem.options.memory;
    const std::vector<Baseline> too_long = add_from_slabs(comm, image, block, options);
    if (std::ranges::none_of(too_long, &Baseline::usable)) continue;
    options.typical_uvw.clear();
    run(plan_model({.images = {pixels}}, problem.observation, options),
        with_baselines(block, too_long), Operation::add);
  }
}

std::optional<GridPlan> grid_without_limit(const io::Problem& problem, const Image& image) {
  return ImagePlan(image, problem.observation, options_of_a_part(problem)).without_limit();
}

/// Whether an image's grid would pay, but not even a pair of its planes fits in the memory.
bool needs_slabs(const io::Problem& problem) {
  if (names_gpus(problem.options)) return false;
  return std::ranges::any_of(problem.model.images, [&](const Image& image) {
    const auto grid = grid_without_limit(problem, image);
    return grid && Slab(grid->design).room_in(problem.options.memory, grid->in_float) == 0;
  });
}

io::JobPredictor plan_in_slabs(const Communicator& comm, const io::Problem& problem) {
  validate(problem.model, problem.observation);
  io::JobPredictor plan = {
      .predict = std::bind_front(predict_in_slabs, std::cref(comm), problem),
      .device = "cpu",
      .method = Method::grid,
      // The ranks must predict in step, which they could not while waiting for a writer.
      .all_at_once = true};
  if (!problem.model.components.empty()) {
    const PlannedModel components = planned_components(problem);
    plan.explanation = components.explanation;
    plan.warnings = components.warnings;
  }
  for (const Image& image : problem.model.images) {
    const auto grid = grid_without_limit(problem, image);
    if (!grid) continue;
    plan.explanation.steps.push_back(fmt::format("image: {} x {} pixels, grid in slabs on {} ranks",
                                                 image.width, image.height, comm.size()));
    plan.explanation.seconds_per_row +=
        grid->seconds_per_row / nominal_cores(thread_count(problem.options));
    const std::size_t least = Slab(grid->design, 0, comm.size()).bytes_for(2, grid->in_float);
    if (least <= problem.options.memory) continue;
    plan.warnings.push_back(warning(
        "slow",
        "the grid for an image of {} x {} pixels does not fit even in slabs on {} ranks, so the "
        "longer rows will be slow; allow {:.1f} times the memory, or use more ranks",
        image.width, image.height, comm.size(),
        0.05 + static_cast<double>(least) / static_cast<double>(problem.options.memory)));
  }
  return plan;
}

}  // namespace

io::MakeJobPredictor Ranks::slab_planner(const std::vector<io::Problem>& problems) {
  if (std::ranges::none_of(problems, needs_slabs)) return {};
  return std::bind_front(plan_in_slabs, std::cref(comm_));
}

}  // namespace skymodel::mpi
