// A model's components and each of its dense images have engines of their own, which take turns.

#include "engine/plan_model.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "core/sky/image.hpp"
#include "cpu/reference.hpp"
#include "cuda/cuda.hpp"
#include "engine/distributed.hpp"
#include "engine/facets/plan_facets.hpp"
#include "engine/gpu_trials.hpp"
#include "engine/gpus.hpp"
#include "engine/image_predictor.hpp"
#include "engine/jones/plan_jones.hpp"
#include "engine/planner/planner.hpp"

namespace skymodel {
namespace {

PlannedModel by_the_reference(const SkyModel& model, const Observation& observation,
                              const Options& options) {
  constexpr double seconds_a_term = 5e-8;
  const auto terms = static_cast<double>(count_points(model) * observation.frequencies.size());
  PlannedModel planned = {Method::reference,
                          {{"every term by the reference"}, terms * seconds_a_term}};
  planned.add_part(std::make_shared<cpu::Reference>(model, observation, smearing_of(options)));
  return planned;
}

SkyModel with_sparse_images_as_points(const SkyModel& model, const Options& options, bool dense) {
  // A GPU takes pixels only on a grid that is sized at planning.
  const bool gridded = options.method == Method::automatic && !options.typical_uvw.empty();
  const bool takes_pixels = gridded || !names_gpus(options);
  SkyModel sorted = {model.components};
  for (const Image& image : model.images) {
    if (options.method == Method::grid ||
        (takes_pixels && (dense || is_dense(image, count_points(image))))) {
      sorted.images.push_back(image);
      continue;
    }
    visit_points(image, 0, image.height, [&](std::size_t, std::size_t, Component&& point) {
      sorted.components.push_back(std::move(point));
    });
  }
  return sorted;
}

template <typename T>
void append_to(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// For the components of a model that also has dense images.
PlannedModel plan_beside_images(const SkyModel& model, const Observation& observation,
                                Options share, const std::string& device) {
  share.device = device;
  // The images are reason enough to name the grid, whether or not it suits the components.
  if (share.method == Method::grid) share.method = Method::automatic;
  return plan_components(model, observation, share);
}

PlannedModel images_on_the_cpu(const SkyModel& model, const Observation& observation,
                               const Options& share, std::vector<ImagePlan> plans,
                               std::size_t memory) {
  PlannedModel planned;
  if (!model.components.empty()) planned = plan_beside_images(model, observation, share, "cpu");
  memory -= planned.grid_bytes;
  for (const ImagePlan& plan : plans) memory -= plan.kept ? plan.kept->bytes : 0;
  const cpu::Cores cores = {thread_count(share)};
  const auto strips = std::make_shared<StripCache>(PlanMemory{memory}.strips());
  double gridded_terms = 0;
  double point_terms = 0;
  Method method_of_strips = Method::direct;
  for (ImagePlan& plan : plans) {
    if (!plan.sky.empty()) {
      const auto [explanation, warnings, grid_share] = plan.estimate(memory);
      const auto terms = static_cast<double>(plan.sky.points * plan.sky.used_channels.size());
      gridded_terms += grid_share * terms;
      point_terms += (1 - grid_share) * terms;
      if (grid_share < 0.5 && share.method == Method::automatic)
        method_of_strips = plan.method_of_strips(observation);
      append_to(planned.explanation.steps, explanation.steps);
      planned.explanation.seconds_per_row +=
          explanation.seconds_per_row / nominal_cores(cores.threads);
      if (planned.warnings.empty()) planned.warnings = warnings;
    }
    planned.parts.emplace_back(std::bind_front(
        &ImagePredictor::run,
        std::make_shared<ImagePredictor>(std::move(plan), observation, memory, strips, cores)));
  }
  if (share.method == Method::grid && point_terms > 0 && gridded_terms == 0) {
    fail(ErrorKind::unsupported,
         "the grid method can take none of this image: at this accuracy, a grid for at least the "
         "shortest baselines must fit in the memory; allow more, or use the method auto");
  }
  planned.method = share.method;
  if (share.method == Method::automatic)
    planned.method = point_terms > gridded_terms ? method_of_strips : Method::grid;
  return planned;
}

/// For one row, by the grid that the image keeps.
double seconds_on(const CostModel& costs, const ImagePlan& plan) {
  if (plan.sky.empty()) return 0;
  const GridPlan& grid = plan.kept.value();
  const GridWork work = plan.grid_work(grid.in_float);
  const auto rows = static_cast<double>(std::max<std::size_t>(plan.options.expected_rows, 1));
  return costs.degrid_seconds(work, grid.design, static_cast<double>(work.channels.size()), 1) +
         costs.transform_seconds(work, grid.design) / rows;
}

/// Each image that is not empty must have a grid to keep.
PlannedModel images_on_gpus(const SkyModel& model, const Observation& observation,
                            const Options& share, const std::vector<ImagePlan>& plans,
                            const std::string& device, const std::vector<int>& gpus) {
  PlannedModel planned;
  if (!model.components.empty() || std::ranges::all_of(plans, &ImageSky::empty, &ImagePlan::sky))
    planned = plan_beside_images(model, observation, share, device);
  for (const ImagePlan& plan : plans) {
    if (plan.sky.empty()) continue;
    const GridPlan& grid = plan.kept.value();
    planned.add_part(checked_engine(plan.sky, grid, gpus));
    append_to(planned.explanation.steps,
              {"image: " + explain(grid, plan.name()), "image: every pixel, in double"});
    planned.explanation.seconds_per_row +=
        seconds_on(costs_on(gpus), plan) / static_cast<double>(gpus.size());
  }
  planned.method = share.method == Method::automatic ? Method::grid : share.method;
  return planned;
}

bool fits_a_gpu(const ImagePlan& plan) {
  return plan.sky.empty() || (plan.kept && plan.kept->share == 1);
}

PlannedModel images_on_named_gpus(const SkyModel& model, const Observation& observation,
                                  const Options& share, const std::vector<ImagePlan>& plans) {
  const std::vector<int> gpus = named_gpus(share);
  require_cufft(Method::grid);
  for (const ImagePlan& plan : plans) {
    if (fits_a_gpu(plan)) continue;
    const std::optional<GridPlan> whole = plan.without_limit();
    if (!whole || whole->share < 1) {
      fail(ErrorKind::unsupported,
           "no grid for an image of {} serves all of these rows, as a GPU needs; use the device "
           "\"cpu\"",
           plan.name());
    }
    fail(ErrorKind::usage,
         "on a GPU, the grid for an image of {} must be held whole, but it needs {} MiB and has {} "
         "MiB; allow more memory, or use the device \"cpu\"",
         plan.name(), (whole->bytes >> 20) + 1, share.memory >> 20);
  }
  return images_on_gpus(model, observation, share, plans, share.device, gpus);
}

/// Without `costs`, whether one that took no time would.
bool a_gpu_would_pay(const std::vector<ImagePlan>& plans, const Options& options,
                     const CostModel* costs = nullptr) {
  if (options.device != "auto" || !std::ranges::all_of(plans, fits_a_gpu)) return false;
  double seconds = 0;
  double on_gpu = 0;
  double samples = 0;
  for (const ImagePlan& plan : plans) {
    seconds += plan.kept ? plan.kept->seconds_per_row : 0;
    if (costs != nullptr) on_gpu += seconds_on(*costs, plan);
    samples += static_cast<double>(plan.sky.channels.size() * plan.sky.planes.mixes.size());
  }
  const auto rows = static_cast<double>(options.expected_rows);
  return seconds_left_for_a_gpu(rows * seconds, rows * samples) > rows * on_gpu;
}

/// Each part errs by a share of its own visibilities, which stays if another part cancels them.
bool parts_may_cancel(const SkyModel& model, const std::vector<ImagePlan>& plans) {
  double of_components = 0;
  for (const Component& each : model.components) of_components += each.flux.i;
  return std::ranges::any_of(plans, [&](const ImagePlan& plan) {
    const ImageSky& sky = plan.sky;
    if (sky.empty()) return false;
    const double frequency = sky.used_channels[sky.used_channels.size() / 2].frequency;
    const double own = sky.intensity_at(frequency);
    const auto cancels = [&](double other) {
      return own * other < 0 && std::min(std::abs(own), std::abs(other)) > 30 * sky.budget.spread;
    };
    return cancels(of_components) || std::ranges::any_of(plans, [&](const ImagePlan& other) {
             return cancels(other.sky.intensity_at(frequency));
           });
  });
}

PlannedModel with_dense_images(const SkyModel& model, const Observation& observation,
                               const Options& options) {
  Options share = share_of(options, model);
  if (names_gpus(options)) share.method = Method::grid;
  std::vector<ImagePlan> plans;
  plans.reserve(model.images.size());
  for (const Image& image : model.images) plans.emplace_back(image, observation, share);
  Warnings warnings;
  if (parts_may_cancel(model, plans)) {
    warnings.push_back(warning(
        "cancellation",
        "a dense image and another part of the model have large fluxes of opposite sign; the "
        "accuracy holds for each, but not for what is left if they cancel, so add them into one "
        "image first"));
  }
  PlannedModel planned;
  const auto use = [&](int gpu) {
    if (!a_gpu_would_pay(plans, options, &costs_on({gpu})) || !cuda::why_no_cufft().empty()) return;
    planned = images_on_gpus(model, observation, share, plans, fmt::format("cuda:{}", gpu), {gpu});
  };
  if (names_gpus(options)) planned = images_on_named_gpus(model, observation, share, plans);
  if (a_gpu_would_pay(plans, options)) try_each_gpu(use, warnings);
  if (planned.parts.empty())
    planned = images_on_the_cpu(model, observation, share, std::move(plans), options.memory);
  append_to(planned.warnings, warnings);
  return planned;
}

}  // namespace

void PlannedModel::run(const VisibilityBlock& block, Operation operation,
                       Progress& progress) const {
  for (const Run& part : parts) {
    part(block, operation, progress);
    if (&part == &parts.back() || !progress.advance(0)) return;
    if (operation == Operation::predict) operation = Operation::add;
  }
}

void PlannedModel::add_part(std::shared_ptr<const Engine> engine) {
  device = engine->device();
  parts.emplace_back(std::bind_front(&Engine::apply, std::move(engine)));
}

PlannedModel plan_model(const SkyModel& model, const Observation& observation,
                        const Options& options, bool dense) {
  if (options.method == Method::reference) return by_the_reference(model, observation, options);
  if (has_facets(observation)) return plan_facets(model, observation, options);
  if (options.method == Method::grid && names_gpus(options) && options.typical_uvw.empty()) {
    fail(ErrorKind::usage,
         "on a GPU, the grid method needs typical uvw to size its grid, and rows that follow the "
         "sky; use the device \"cpu\", or another method");
  }
  const bool with_jones = !observation.jones.empty();
  if (model.images.empty())
    return (with_jones ? plan_with_jones : plan_components)(model, observation, options);
  const SkyModel sorted = with_sparse_images_as_points(model, options, dense);
  if (with_jones) return plan_with_jones(sorted, observation, options);
  if (sorted.images.empty()) return plan_components(sorted, observation, options);
  return with_dense_images(sorted, observation, options);
}

/// The errors of the parts that share a channel might add up in step.
Options share_of(Options options, const SkyModel& model) {
  const std::size_t others = model.components.empty() ? 0 : 1;
  std::size_t overlapping = 0;
  for (const Image& image : model.images) {
    overlapping = std::max<std::size_t>(
        overlapping, std::ranges::count_if(model.images, [&](const Image& other) {
          return other.band_start <= image.band_start && image.band_start < other.band_end;
        }));
  }
  options.accuracy /=
      std::sqrt(static_cast<double>(std::max<std::size_t>(overlapping + others, 1)));
  options.memory =
      PlanMemory{options.memory}.for_each(std::max<std::size_t>(model.images.size() + others, 1));
  return options;
}

}  // namespace skymodel
