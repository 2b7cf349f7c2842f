#pragma once

#include <functional>

#include "core/sky/image.hpp"
#include "io/sky/model_file.hpp"

// A model image is held as pixels if it is dense and in plain SIN, and otherwise as components.
// Users cannot tell which: the counts, the messages and the fingerprint are the same.

namespace skymodel::io {

/// Adds what was read on the model's grid, and refuses or drops the invalid pixels.
void add_images(ModelFile& model, std::vector<Image> images, const ModelOptions& options);

/// Replaces the model's images and map with their components.
void turn_into_points(ModelFile& model, const ModelOptions& options = {});
void turn_map_into_points(ModelFile& model);

/// `marks` is [y][x].
void zero_pixels(Image& image, const std::vector<bool>& marks);

/// Leaves out the pixels of the model's images and map that fail a test, which is given a pixel's
/// position and its Stokes I, as the mean over any steps. Zero pixels are not tested.
void keep_pixels(ModelFile& model, const std::function<bool(const Position&, double)>& passes);

/// As visit_points(), for one of the model's images, with each point exactly where the header puts
/// it.
template <typename Take>
void visit_pixels(const ModelFile& model, const Image& image, std::size_t first_row,
                  std::size_t last_row, Take take) {
  const ImageGeometry& grid = model.grid.value();
  visit_points(image, first_row, last_row, [&](std::size_t x, std::size_t y, Component&& point) {
    point.position = grid.position_of(static_cast<double>(x), static_cast<double>(y));
    take(x, y, std::move(point));
  });
}

/// Calls `take` with each component, and each point of each image and of any map.
template <typename Take>
void visit_components(const ModelFile& model, Take take) {
  for (const Component& component : model.sky.components) take(component);
  if (model.map) model.map->visit([&](std::size_t, const Component& point) { take(point); });
  for (const Image& image : model.sky.images) {
    visit_pixels(model, image, 0, image.height,
                 [&](std::size_t, std::size_t, const Component& point) { take(point); });
  }
}

}  // namespace skymodel::io
