// Chooses between the CPU and the GPUs for a model's components.

#include <algorithm>

#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"
#include "engine/block_planner.hpp"
#include "engine/gpu_trials.hpp"
#include "engine/gpus.hpp"
#include "engine/plan_model.hpp"
#include "engine/planner/planner.hpp"

namespace skymodel {
namespace {

/// With no parts yet.
PlannedModel summary_of(const Plan& plan, double workers) {
  return {main_method(plan), {explain(plan), seconds_per_row(plan) / workers}, grid_bytes(plan)};
}

/// Whether the options name a method that cannot take every source.
bool names_a_fast_method(const Options& options) {
  return options.method != Method::automatic && options.method != Method::direct;
}

void require_named_method(const Sources& sources, const Options& options, const Plan& plan) {
  const Method method = options.method;
  if (!names_a_fast_method(options) || sources.sources.empty() || uses(plan, method)) return;
  if (method == Method::grid) {
    fail(ErrorKind::unsupported,
         "the grid method can take none of this model: it needs points or Gaussians "
         "with smooth spectra, and a grid for at least the shortest baselines must fit in "
         "the memory; use the method auto");
  }
  fail(ErrorKind::unsupported,
       "the {} method can take none of this model: it needs points or Gaussians whose spectra are "
       "smooth and, at this accuracy, stay clear of zero; use the method auto or direct",
       to_string(method));
}

/// cuFFT is large, so it is looked for only if it is wanted.
Plan plan_for_gpus(const Sources& sources, const Options& options, const std::vector<int>& gpus) {
  Plan plan = make_plan(sources, options, costs_on(gpus));
  const bool transforms = uses(plan, Method::delay) || uses(plan, Method::grid);
  if (!transforms || cuda::why_no_cufft().empty()) return plan;
  return make_plan(sources, options, costs_on(gpus, false));
}

PlannedModel on_gpus(const Sources& sources, const Plan& plan, const Options& options,
                     const std::vector<int>& gpus) {
  PlannedModel planned = summary_of(plan, static_cast<double>(gpus.size()));
  planned.add_part(checked_engine(sources, plan, options.accuracy, gpus));
  return planned;
}

PlannedModel on_named_gpus(const Sources& sources, const Options& options) {
  const std::vector<int> gpus = named_gpus(options);
  if (options.method == Method::delay || options.method == Method::grid)
    require_cufft(options.method);
  const Plan plan = plan_for_gpus(sources, options, gpus);
  require_named_method(sources, options, plan);
  return on_gpus(sources, plan, options, gpus);
}

/// Empty if no GPU pays or none works.
std::optional<PlannedModel> on_first_working_gpu(const Sources& sources, const Plan& on_cpu,
                                                 const Options& options, Warnings& warnings) {
  const auto rows = static_cast<double>(options.expected_rows);
  const double seconds = seconds_left_for_a_gpu(
      rows * seconds_per_row(on_cpu),
      rows * static_cast<double>(sources.channels.size() * sources.planes.mixes.size()));
  std::optional<PlannedModel> planned;
  const auto use = [&](int gpu) {
    const Plan plan = plan_for_gpus(sources, options, {gpu});
    if (names_a_fast_method(options) && !uses(plan, options.method)) return;
    if (rows * seconds_per_row(plan) < seconds) planned = on_gpus(sources, plan, options, {gpu});
  };
  if (options.device == "auto" && seconds > 0) try_each_gpu(use, warnings);
  return planned;
}

}  // namespace

PlannedModel plan_components(const SkyModel& model, const Observation& observation,
                             const Options& options) {
  return plan_sources(std::make_shared<const Sources>(model, observation, smearing_of(options)),
                      options);
}

PlannedModel plan_sources(const std::shared_ptr<const Sources>& sources, const Options& options) {
  if (names_gpus(options)) return on_named_gpus(*sources, options);
  const auto on_cpu = std::make_shared<const BlockPlanner>(
      sources, IndexRange{0, sources->channels.size()}, options, cpu::Cores{thread_count(options)});
  // With no typical uvw, each block gets its own grids, which are not in the plan.
  const bool gridded_later =
      options.method == Method::grid && options.typical_uvw.empty() &&
      std::ranges::any_of(sources->batches, std::not_fn(needs_direct_sum), &Batch::shape);
  if (!gridded_later) require_named_method(*sources, options, on_cpu->plan());

  Warnings warnings;
  auto planned = on_first_working_gpu(*sources, on_cpu->plan(), options, warnings);
  if (!planned) {
    planned = summary_of(on_cpu->plan(), nominal_cores(thread_count(options)));
    planned->parts = {std::bind_front(&BlockPlanner::run, on_cpu)};
    if (gridded_later) planned->method = Method::grid;
  }
  planned->warnings = std::move(warnings);
  return *std::move(planned);
}

}  // namespace skymodel
