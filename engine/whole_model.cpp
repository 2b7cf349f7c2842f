// A model's components and each of its dense images have engines of their own, which take turns.

#include <algorithm>

#include "core/image.hpp"
#include "cpu/reference.hpp"
#include "engine/image_engine.hpp"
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
  SkyModel sorted = {model.components};
  for (const Image& image : model.images) {
    const bool as_pixels = options.method == Method::grid || is_dense(image, count_points(image));
    if (as_pixels && !options.device.starts_with("cuda")) {
      sorted.images.push_back(image);
      continue;
    }
    visit_points(image, 0, image.height, [&](std::size_t, std::size_t, Component&& point) {
      sorted.components.push_back(std::move(point));
    });
  }
  return sorted;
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
  options.device = "cpu";
  return options;
}

template <typename T>
void append_to(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

Choice with_dense_images(const SkyModel& model, const Observation& observation,
                         const Options& options) {
  Options share = share_of(options, model);
  std::vector<ImagePlan> plans;
  std::size_t spare_memory = options.memory;
  for (const Image& image : model.images) {
    const ImagePlan& plan = plans.emplace_back(image, observation, share);
    if (plan.kept) spare_memory -= plan.kept->bytes;
  }

  Choice choice = {};
  std::vector<std::unique_ptr<const Engine>> parts;
  if (!model.components.empty()) {
    // The images are reason enough to name the grid, whether or not it suits the components.
    if (share.method == Method::grid) share.method = Method::automatic;
    choice = choose_for_components(model, observation, share);
    parts.push_back(std::move(choice.engine));
    spare_memory -= choice.grid_bytes;
  }
  const int threads = thread_count(options);
  for (ImagePlan& plan : plans) {
    if (!plan.sky.dark()) {
      const auto [explanation, warnings] = plan.forecast(spare_memory);
      append_to(choice.explanation.steps, explanation.steps);
      choice.explanation.seconds_per_row += explanation.seconds_per_row / threads;
      if (choice.warnings.empty()) choice.warnings = warnings;
    }
    parts.push_back(std::make_unique<ImageEngine>(std::move(plan), observation, spare_memory,
                                                  cpu::Cores{threads}));
  }
  choice.method = options.method == Method::automatic ? Method::grid : options.method;
  choice.engine = std::make_unique<EngineSum>(std::move(parts));
  return choice;
}

}  // namespace

Choice choose_engine(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  if (options.method == Method::reference) return by_the_reference(model, observation, options);
  if (model.images.empty()) return choose_for_components(model, observation, options);
  const SkyModel sorted = with_sparse_images_as_points(model, options);
  if (sorted.images.empty()) return choose_for_components(sorted, observation, options);
  return with_dense_images(sorted, observation, options);
}

}  // namespace skymodel
