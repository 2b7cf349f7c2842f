#include "engine/block_planner.hpp"

#include "core/base/memory_budget.hpp"
#include "core/methods/blocks.hpp"
#include "cpu/executor.hpp"
#include "engine/planner/grid_planner.hpp"
#include "engine/planner/planner.hpp"
#include "engine/short_work.hpp"

namespace skymodel {
namespace {

/// From a few of its rows. Those beyond the plan's limits go to the direct sum, and may cost far
/// more than the plan expects.
double seconds_for_block(const Plan& plan, const VisibilityBlock& block) {
  const std::size_t rows = shape_of(block)[0];
  const std::size_t step = rows / 61 + 1;
  double seconds = 0;
  for (std::size_t row = 0; row < rows; row += step) {
    const Baseline baseline = baseline_of(block, row);
    if (!baseline.usable()) continue;
    seconds += seconds_for(plan, baseline) * static_cast<double>(std::min(step, rows - row));
  }
  return seconds;
}

}  // namespace

BlockPlanner::BlockPlanner(std::shared_ptr<const Sources> sources, IndexRange usual_channels,
                           Options options, const cpu::Cores& cores)
    : sources_(std::move(sources)),
      usual_channels_(usual_channels),
      options_(std::move(options)),
      cores_{cores.threads, cores.isa, PlanMemory{options_.memory}.thread_scratch()},
      usual_(with_engine(make_plan(*sources_, usual_channels, options_, cpu_costs()))),
      others_(PlanMemory{options_.memory}.plan_cache()) {}

std::size_t BlockPlanner::bytes() const {
  return usual_.bytes + sources_->sources.size() * (sizeof(Source) + sizeof(Brightness)) +
         sources_->terms.size() * sizeof(double);
}

BlockPlanner::Planned BlockPlanner::with_engine(Plan plan) const {
  std::size_t bytes = grid_bytes(plan);
  visit_parts(plan, [&](const Part& part) {
    if (part.grid) return;
    bytes += cpu_costs().table_bytes(part.sources, part.expansion.rank() * sources_->planes.count);
  });
  const bool keep_tables = plan.size() == 1 || bytes <= options_.memory || uses(plan, Method::grid);
  const auto shared = std::make_shared<const Plan>(std::move(plan));
  return {shared, cpu::make_executor(sources_, shared, options_.accuracy, cores_, keep_tables),
          bytes};
}

BlockPlanner::Planned BlockPlanner::for_channels(IndexRange channels) const {
  if (channels == usual_channels_) return usual_;
  return *others_.get(channels, [&]() -> PlanCache<IndexRange, Planned>::Entry {
    Options options = options_;
    options.memory = PlanMemory{options_.memory}.for_some(channels.count, usual_channels_.count);
    const Planned planned = with_engine(make_plan(*sources_, channels, options, cpu_costs()));
    return {std::make_shared<Planned>(planned), planned.bytes};
  });
}

BlockPlanner::Planned BlockPlanner::for_block(const VisibilityBlock& block) const {
  Planned known = for_channels(channels_of(block));
  const std::size_t rows = shape_of(block)[0];
  const double seconds = seconds_for_block(*known.plan, block);
  const bool may_pay =
      options_.method == Method::automatic && seconds > 0.02 + 20 * expanding_seconds(*sources_);
  const bool rows_unknown = options_.typical_uvw.empty();
  const bool untypical = seconds > 3 * static_cast<double>(rows) * seconds_per_row(*known.plan);
  const bool needs_grid = rows_unknown && options_.method == Method::grid;
  if (!needs_grid && !(may_pay && (rows_unknown || untypical))) return known;

  UvwSample sample(rows);
  Options options = options_;
  options.typical_interval = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const Baseline baseline = baseline_of(block, row);
    sample.offer(baseline);
    if (baseline.usable())
      options.typical_interval += baseline.interval / static_cast<double>(rows);
  }
  options.expected_rows = rows;
  options.memory -= std::min(options.memory, grid_bytes(*usual_.plan));
  options.typical_uvw = sample.take();
  Plan own = make_plan(*sources_, channels_of(block), options, cpu_costs());
  const bool pays = static_cast<double>(rows) * seconds_per_row(own) < 0.7 * seconds;
  return pays || (rows_unknown && uses(own, Method::grid)) ? with_engine(std::move(own)) : known;
}

void BlockPlanner::run(const VisibilityBlock& block, Operation operation,
                       Progress& progress) const {
  const Planned planned = for_block(block);
  // Making a grid takes as long for a few rows as for many.
  const bool makes_grid = uses(*planned.plan, Method::grid) && !*planned.has_run;
  const ShortWork short_work(shape_of(block)[0],
                             makes_grid ? INFINITY : seconds_per_row(*planned.plan));
  planned.engine->apply(block, operation, progress);
  *planned.has_run = true;
}

}  // namespace skymodel
