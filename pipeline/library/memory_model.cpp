#include "pipeline/library/memory_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/sky/validate.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/readers.hpp"
#include "pipeline/convert.hpp"
#include "pipeline/files.hpp"

namespace skymodel::io {
namespace {

bool same_origin(const std::optional<Direction>& a, const std::optional<Direction>& b) {
  return a && b ? a->ra == b->ra && a->dec == b->dec && a->frame == b->frame : !a && !b;
}

bool share_a_grid(const Image& a, const Image& b) {
  return a.width == b.width && a.height == b.height && a.step_x == b.step_x &&
         a.step_y == b.step_y && a.corner.l == b.corner.l && a.corner.m == b.corner.m &&
         same_origin(a.corner.origin, b.corner.origin);
}

ImageGeometry grid_of(const Image& image) {
  const auto& [l, m, origin] = image.corner;
  const double area = image.step_x[0] * image.step_y[1] - image.step_x[1] * image.step_y[0];
  const ImageGeometry solved = {.width = image.width,
                                .height = image.height,
                                .origin = origin.value_or(Direction{}),
                                .origin_x = (m * image.step_y[0] - l * image.step_y[1]) / area,
                                .origin_y = (l * image.step_x[1] - m * image.step_x[0]) / area,
                                .step_x = image.step_x,
                                .step_y = image.step_y,
                                .has_origin = origin.has_value()};
  // Fingerprints hash the pixels' positions, so they need a header's CRPIX to the last bit.
  const auto as_stated = [](double pixel) { return std::round((pixel + 1) * 1e6) / 1e6 - 1; };
  ImageGeometry stated = solved;
  stated.origin_x = as_stated(solved.origin_x);
  stated.origin_y = as_stated(solved.origin_y);
  return stated.in_plane(0, 0) == std::array{l, m} ? stated : solved;
}

/// A sparse image was read as points about one origin, and is still to be treated as an image.
std::optional<ImageGeometry> grid_behind(const std::vector<Component>& components) {
  if (components.empty()) return {};
  const std::optional<Direction>& origin = components.front().position.origin;
  const auto is_pixel = [&](const Component& it) {
    return it.shape.kind == ShapeKind::point && it.name.empty() &&
           same_origin(it.position.origin, origin);
  };
  if (!origin || !std::ranges::all_of(components, is_pixel)) return {};
  return ImageGeometry{.origin = *origin};
}

/// The components as one file, and each grid of images as another. `blank` has no sky.
std::vector<ModelFile> split_by_grid(SkyModel sky, const ModelFile& blank) {
  std::vector<ModelFile> models;
  for (std::span<Image> rest = sky.images; !rest.empty();) {
    const Image first = rest.front();
    const std::span<Image> others = std::ranges::stable_partition(
        rest, [&](const Image& it) { return share_a_grid(it, first); });
    ModelFile& model = models.emplace_back(blank);
    model.path = fmt::format("image {} in memory", models.size());
    model.grid = grid_of(first);
    model.sky.images = {rest.begin(), others.begin()};
    rest = others;
  }
  if (models.empty() || !sky.components.empty()) {
    ModelFile& model = *models.insert(models.begin(), blank);
    model.path = "memory";
    model.grid = grid_behind(sky.components);
    model.sky.components = std::move(sky.components);
  }
  return models;
}

/// Puts the model's sky through the checks that a reader makes.
void check_as_read(ModelFile& model, const ModelOptions& options) {
  SkyModel sky = std::exchange(model.sky, {});
  model.sky.components.reserve(sky.components.size());
  for (std::size_t index = 0; index < sky.components.size(); ++index) {
    try {
      add_component(model, std::move(sky.components[index]), options);
    } catch (const Error& error) {
      fail(error, "component {}: {}", index + 1, error.what());
    }
  }
  if (!sky.images.empty()) {
    at_place(model.path.string(), [&] { add_images(model, std::move(sky.images), options); });
  }
  if (model.components_left_out > 0) finish_model(model, model.path);
}

}  // namespace

std::vector<ModelFile> as_model_files(ModelFile held, const ModelOptions& options) {
  for (std::size_t index = 0; index < held.sky.images.size(); ++index) {
    at_place(fmt::format("image {}", index + 1), [&] { validate_layout(held.sky.images[index]); });
  }
  std::vector<ModelFile> models;
  if (held.path.empty()) {
    SkyModel sky = std::exchange(held.sky, {});
    models = split_by_grid(std::move(sky), held);
  } else {
    models.push_back(std::move(held));
  }
  for (ModelFile& model : models) check_as_read(model, options);
  remove_empty(models);
  return models;
}

namespace {

Summary apply_from_memory(Operation operation, const std::filesystem::path& visibilities,
                          const SkyModel& model, const FileOptions& options) {
  const std::vector<ModelFile> models =
      read_model_files({}, options.model, 1, as_model_files({.sky = model}, options.model));
  const ListMember already_read = {models};
  // The one model has no path that the output could overwrite.
  return apply(operation, visibilities, Paths(1), options, one_rank(), nullptr, &already_read)
      .summary;
}

}  // namespace

Summary subtract_model(const std::filesystem::path& visibilities, const SkyModel& model,
                       const FileOptions& options) {
  return apply_from_memory(Operation::subtract, visibilities, model, options);
}

Summary add_model(const std::filesystem::path& visibilities, const SkyModel& model,
                  const FileOptions& options) {
  return apply_from_memory(Operation::add, visibilities, model, options);
}

Summary predict_model(const std::filesystem::path& visibilities, const SkyModel& model,
                      const FileOptions& options) {
  return apply_from_memory(Operation::predict, visibilities, model, options);
}

Summary divide_model(const std::filesystem::path& visibilities, const SkyModel& model,
                     const FileOptions& options) {
  return apply_from_memory(Operation::divide, visibilities, model, options);
}

Summary peel_model(const std::filesystem::path& visibilities, const SkyModel& model,
                   const FileOptions& options) {
  return apply_from_memory(Operation::peel, visibilities, model, options);
}

Summary write_model(const std::filesystem::path& path, const SkyModel& model,
                    const WriteOptions& options) {
  if (options.centre) at_place("the centre", [&] { validate(*options.centre); });
  FileOptions file_options = options.apparent_options;
  file_options.output = path;
  file_options.force = options.force;
  return convert({}, {options.format, options.centre, options.drop_patches, options.apparent_for},
                 file_options, as_model_files({.sky = model}));
}

}  // namespace skymodel::io
