// A model's components and each of its dense images have engines of their own, which take turns.

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/sky/image.hpp"
#include "cpu/reference.hpp"
#include "cuda/cuda.hpp"
#include "engine/distributed.hpp"
#include "engine/gpu_layout.hpp"
#include "engine/gpus.hpp"
#include "engine/image_engine.hpp"
#include "engine/outline.hpp"
#include "engine/planner.hpp"

namespace skymodel {
namespace {

class EngineSum : public Engine {
 public:
  explicit EngineSum(std::vector<std::unique_ptr<const Engine>> parts) : parts_(std::move(parts)) {}

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override {
    for (const auto& part : parts_) {
      if (!progress.advance(0)) return;
      part->apply(block, operation, progress);
      if (operation == Operation::predict) operation = Operation::add;
    }
  }

  std::string device() const override { return parts_.front()->device(); }

 private:
  std::vector<std::unique_ptr<const Engine>> parts_;
};

Choice by_the_reference(const SkyModel& model, const Observation& observation,
                        const Options& options) {
  constexpr double seconds_a_term = 5e-8;
  const auto terms = static_cast<double>(count_points(model) * observation.frequencies.size());
  return {.method = Method::reference,
          .engine = std::make_unique<cpu::Reference>(model, observation, smearing_of(options)),
          .explanation = {{"every term by the reference"}, terms * seconds_a_term}};
}

SkyModel with_sparse_images_as_points(const SkyModel& model, const Options& options) {
  // A GPU takes pixels only on a grid that is sized at planning.
  const bool gridded = options.method == Method::automatic && !options.typical_uvw.empty();
  const bool takes_pixels = gridded || !names_gpus(options);
  SkyModel sorted = {model.components};
  for (const Image& image : model.images) {
    if (options.method == Method::grid || (takes_pixels && is_dense(image, count_points(image)))) {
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

std::vector<ImagePlan> plans_for(const SkyModel& model, const Observation& observation,
                                 const Options& share) {
  std::vector<ImagePlan> plans;
  plans.reserve(model.images.size());
  for (const Image& image : model.images) plans.emplace_back(image, observation, share);
  return plans;
}

/// Gathers the engines of a model's parts.
class Parts {
 public:
  Parts(const SkyModel& model, const Observation& observation, Options share)
      : model_(model), observation_(observation), share_(std::move(share)) {}

  Choice on_the_cpu(std::vector<ImagePlan> plans, std::size_t memory) {
    add_components("cpu", model_.components.empty());
    memory -= choice_.grid_bytes;
    for (const ImagePlan& plan : plans) memory -= plan.kept ? plan.kept->bytes : 0;
    const int threads = thread_count(share_);
    for (ImagePlan& plan : plans) {
      if (!plan.sky.dark()) {
        const auto [explanation, warnings, grid_share] = plan.estimate(memory);
        count_terms(plan, grid_share);
        append_to(choice_.explanation.steps, explanation.steps);
        choice_.explanation.seconds_per_row += explanation.seconds_per_row / threads;
        if (choice_.warnings.empty()) choice_.warnings = warnings;
      }
      engines_.push_back(std::make_unique<ImageEngine>(std::move(plan), observation_, memory,
                                                       cpu::Cores{threads}));
    }
    return finish();
  }

  /// Each image that is not dark must have a grid to keep.
  Choice on_gpus(const std::vector<ImagePlan>& plans, const std::string& device,
                 const std::vector<int>& gpus) {
    const bool any_lit = !std::ranges::all_of(plans, [](const auto& it) { return it.sky.dark(); });
    add_components(device, any_lit && model_.components.empty());
    for (const ImagePlan& plan : plans) {
      if (plan.sky.dark()) continue;
      const GridChoice& grid = plan.kept.value();
      engines_.push_back(cuda::checked_engine(plan.sky, grid, gpus));
      append_to(choice_.explanation.steps,
                {"image: " + outline_of(grid, plan.name()), "image: every pixel, in double"});
      choice_.explanation.seconds_per_row +=
          gpu_grid_seconds(grid, plan.sky.lit.size(), plan.layers(), share_.expected_rows) /
          static_cast<double>(gpus.size());
    }
    return finish();
  }

 private:
  void add_components(const std::string& device, bool needless) {
    if (needless) return;
    Options options = share_;
    options.device = device;
    // The images are reason enough to name the grid, whether or not it suits the components.
    if (options.method == Method::grid) options.method = Method::automatic;
    choice_ = choose_for_components(model_, observation_, options);
    engines_.push_back(std::move(choice_.engine));
  }

  void count_terms(const ImagePlan& plan, double grid_share) {
    const auto terms = static_cast<double>(plan.sky.points * plan.sky.lit.size());
    gridded_terms_ += grid_share * terms;
    stripped_terms_ += (1 - grid_share) * terms;
    if (grid_share < 0.5 && share_.method == Method::automatic)
      method_of_strips_ = plan.method_of_strips(observation_);
  }

  Choice finish() {
    if (share_.method == Method::grid && stripped_terms_ > 0 && gridded_terms_ == 0) {
      fail(ErrorKind::unsupported,
           "the grid method can take none of this image: at this accuracy, a grid for at least the "
           "shortest baselines must fit in the memory; allow more, or use the method auto");
    }
    choice_.method = share_.method == Method::automatic ? Method::grid : share_.method;
    if (share_.method == Method::automatic && stripped_terms_ > gridded_terms_) {
      choice_.method = method_of_strips_;
    }
    choice_.engine = std::make_unique<EngineSum>(std::move(engines_));
    return std::move(choice_);
  }

  const SkyModel& model_;
  const Observation& observation_;
  Options share_;
  Choice choice_ = {};
  double gridded_terms_ = 0;
  double stripped_terms_ = 0;
  Method method_of_strips_ = Method::direct;
  std::vector<std::unique_ptr<const Engine>> engines_;
};

bool fits_a_gpu(const ImagePlan& plan) {
  return plan.sky.dark() || (plan.kept && plan.kept->share == 1);
}

Choice images_on_named_gpus(const SkyModel& model, const Observation& observation,
                            const Options& share, const std::vector<ImagePlan>& plans) {
  const std::vector<int> gpus = named_gpus(share);
  require_cufft(Method::grid);
  for (const ImagePlan& plan : plans) {
    if (fits_a_gpu(plan)) continue;
    const std::optional<GridChoice> whole = plan.without_limit();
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
  return Parts(model, observation, share).on_gpus(plans, share.device, gpus);
}

bool a_gpu_would_pay(const std::vector<ImagePlan>& plans, const Options& options) {
  if (options.device != "auto" || !std::ranges::all_of(plans, fits_a_gpu)) return false;
  double seconds = 0;
  double samples = 0;
  for (const ImagePlan& plan : plans) {
    seconds += plan.kept ? plan.kept->seconds_per_row : 0;
    samples += static_cast<double>(plan.sky.channels.size() * plan.sky.planes.mixes.size());
  }
  const auto rows = static_cast<double>(options.expected_rows);
  return seconds_left_for_a_gpu(rows * seconds, rows * samples) > 0;
}

/// Each part errs by a share of its own visibilities, which stays if another part cancels them.
bool parts_may_cancel(const SkyModel& model, const std::vector<ImagePlan>& plans) {
  double of_components = 0;
  for (const Component& each : model.components) of_components += each.flux.i;
  return std::ranges::any_of(plans, [&](const ImagePlan& plan) {
    const ImageSky& sky = plan.sky;
    if (sky.dark()) return false;
    const double frequency = sky.lit[sky.lit.size() / 2].frequency;
    const double own = sky.intensity_at(frequency);
    const auto cancels = [&](double other) {
      return own * other < 0 && std::min(std::abs(own), std::abs(other)) > 30 * sky.budget.spread;
    };
    return cancels(of_components) || std::ranges::any_of(plans, [&](const ImagePlan& other) {
             return cancels(other.sky.intensity_at(frequency));
           });
  });
}

Choice with_dense_images(const SkyModel& model, const Observation& observation,
                         const Options& options) {
  Options share = share_of(options, model);
  if (names_gpus(options)) share.method = Method::grid;
  std::vector<ImagePlan> plans = plans_for(model, observation, share);
  Choice choice = {};
  std::vector<std::string> warnings;
  if (parts_may_cancel(model, plans)) {
    warnings.emplace_back(
        "a dense image and another part of the model have large fluxes of opposite sign; the "
        "accuracy holds for each, but not for what is left if they cancel, so add them into one "
        "image first");
  }
  if (names_gpus(options)) {
    choice = images_on_named_gpus(model, observation, share, plans);
  } else if (a_gpu_would_pay(plans, options) && has_gpus(warnings) &&
             cuda::why_no_cufft().empty()) {
    try_each_gpu(
        [&](int gpu) {
          choice =
              Parts(model, observation, share).on_gpus(plans, fmt::format("cuda:{}", gpu), {gpu});
        },
        warnings);
  }
  if (!choice.engine)
    choice = Parts(model, observation, share).on_the_cpu(std::move(plans), options.memory);
  append_to(choice.warnings, warnings);
  return choice;
}

}  // namespace

Choice choose_engine(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  if (options.method == Method::reference) return by_the_reference(model, observation, options);
  if (options.method == Method::grid && names_gpus(options) && options.typical_uvw.empty()) {
    fail(ErrorKind::usage,
         "on a GPU, the grid method needs typical uvw to size its grid, and rows that follow the "
         "sky; use the device \"cpu\", or another method");
  }
  if (model.images.empty()) return choose_for_components(model, observation, options);
  const SkyModel sorted = with_sparse_images_as_points(model, options);
  if (sorted.images.empty()) return choose_for_components(sorted, observation, options);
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
  options.memory /= model.images.size() + others;
  return options;
}

}  // namespace skymodel
