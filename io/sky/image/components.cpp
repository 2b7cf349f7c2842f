#include "io/sky/image/components.hpp"

#include <algorithm>
#include <utility>

#include "core/sky/validate.hpp"
#include "io/sky/image/pixels.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {
namespace {

bool is_non_zero(float pixel) {
  return pixel != 0;
}

void add_point(ModelFile& model, std::size_t x, std::size_t y, Component&& point,
               const ModelOptions& options) {
  try {
    add_component(model, std::move(point), options);
  } catch (const Error& error) {
    fail(error, "pixel ({}, {}): {}", x + 1, y + 1, error.what());
  }
}

/// A faulty pixel is judged as components, so that its valid Stokes parameters can stay.
void remove_invalid_pixels(ModelFile& model, Image& image, const ModelOptions& options) {
  const std::vector<bool> faulty = faulty_pixels(image);
  if (faulty.empty()) return;
  visit_pixels(model, image, 0, image.height, [&](std::size_t x, std::size_t y, Component&& it) {
    if (faulty[y * image.width + x]) add_point(model, x, y, std::move(it), options);
  });
  zero_pixels(image, faulty);
}

/// Drops the highest coefficients that are all zero, and the images that are left with none.
void drop_zero_planes(std::vector<Image>& images) {
  for (Image& image : images) {
    for (auto& planes : image.coefficients) {
      while (!planes.empty() && std::ranges::none_of(*planes.back(), is_non_zero))
        planes.pop_back();
    }
  }
  std::erase_if(images, [](const Image& it) {
    return std::ranges::all_of(it.coefficients, [](const auto& planes) { return planes.empty(); });
  });
}

bool any_is_dense(const std::vector<Image>& images) {
  return std::ranges::any_of(images,
                             [](const Image& it) { return is_dense(it, count_points(it)); });
}

}  // namespace

void zero_pixels(Image& image, const std::vector<bool>& marks) {
  for (auto& planes : image.coefficients) {
    for (Image::Pixels& plane : planes) {
      std::vector<float> pixels = *plane;
      for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
        if (marks[pixel]) pixels[pixel] = 0;
      }
      plane = shared_plane(std::move(pixels));
    }
  }
}

void add_images(ModelFile& model, std::vector<Image> images, const ModelOptions& options) {
  model.sky.images = std::move(images);
  if (!model.grid.value().is_plain_sin() || !any_is_dense(model.sky.images)) {
    return turn_into_points(model, options);
  }
  for (Image& image : model.sky.images) remove_invalid_pixels(model, image, options);
  drop_zero_planes(model.sky.images);
}

void turn_map_into_points(ModelFile& model) {
  if (!model.map) return;
  const std::size_t count = count_points(model);
  require_room_for(count);
  model.sky.components.reserve(count);
  std::exchange(model.map, {})->visit([&](std::size_t, Component&& point) {
    model.sky.components.push_back(std::move(point));
  });
}

void turn_into_points(ModelFile& model, const ModelOptions& options) {
  turn_map_into_points(model);
  if (model.sky.images.empty()) return;
  const std::size_t count = count_points(model.sky);
  require_room_for(count);
  model.sky.components.reserve(count);
  for (const Image& image : model.sky.images) {
    visit_pixels(model, image, 0, image.height, [&](std::size_t x, std::size_t y, Component&& it) {
      add_point(model, x, y, std::move(it), options);
    });
  }
  model.sky.images.clear();
}

void keep_pixels(ModelFile& model, const std::function<bool(const Position&, double)>& passes) {
  if (model.map) {
    SkyMap kept = *model.map;
    kept.visit([&](std::size_t row, const Component& point) {
      if (passes(point.position, point.flux.i)) return;
      kept.fluxes.clear(row);
      model.components_left_out += 1;
      model.flux_left_out += point.flux.i;
    });
    model.map.reset();
    // The choice may leave little of the sample, so another is taken.
    add_map(model, std::move(kept), {});
  }
  std::vector<Image>& images = model.sky.images;
  if (images.empty()) return;
  const ImageGeometry& grid = model.grid.value();
  std::vector<bool> failed(grid.pixels());
  std::vector<std::size_t> points(grid.width);
  std::vector<double> flux(grid.width);
  for (std::size_t y = 0; y < grid.height; ++y) {
    std::ranges::fill(points, 0);
    std::ranges::fill(flux, 0);
    for (const Image& image : images) {
      visit_points(image, y, y + 1, [&](std::size_t x, std::size_t, const Component& point) {
        points[x] += 1;
        flux[x] += point.flux.i;
      });
    }
    for (std::size_t x = 0; x < grid.width; ++x) {
      if (points[x] == 0) continue;
      const double mean = flux[x] / model.steps;
      if (passes(grid.position_of(static_cast<double>(x), static_cast<double>(y)), mean)) continue;
      failed[y * grid.width + x] = true;
      model.components_left_out += points[x];
      model.flux_left_out += mean;
    }
  }
  for (Image& image : images) zero_pixels(image, failed);
  drop_zero_planes(images);
  if (!any_is_dense(images)) turn_into_points(model);
}

}  // namespace skymodel::io
