#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/image.hpp"
#include "io/sky/model_file.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {
namespace {

double size_of_intensity(const Component& component) {
  return std::abs(component.flux.i);
}

/// Only its position and Stokes I are given.
Component peak_of(const ModelFile& model) {
  Component peak;
  if (!model.sky.components.empty()) {
    peak = std::ranges::max(model.sky.components, {}, size_of_intensity);
  }
  for (const Image& image : model.sky.images) {
    if (image.coefficients[0].empty()) continue;
    const std::vector<float>& pixels = *image.coefficients[0][0];
    const auto top = std::ranges::max_element(pixels, {}, [](float it) { return std::abs(it); });
    if (std::abs(*top) <= size_of_intensity(peak)) continue;
    const auto [y, x] = std::lldiv(top - pixels.begin(), static_cast<long long>(image.width));
    peak = {position_of(image, static_cast<double>(x), static_cast<double>(y)), {*top}};
  }
  return peak;
}

/// The first row that comes within `reach` of a position in the image's frame, and the end of them.
std::pair<std::size_t, std::size_t> rows_near(const Image& image, const Position& position,
                                              double reach) {
  const Cosines at = cosines_of(position, image.corner.origin);
  const auto [along_l, along_m] = image.step_x;
  const double area = along_l * image.step_y[1] - along_m * image.step_y[0];
  const double y = (along_l * (at.m - image.corner.m) - along_m * (at.l - image.corner.l)) / area;
  const double rows = reach * std::hypot(along_l, along_m) / std::abs(area) + 1;
  const auto within = [&](double row) {
    return static_cast<std::size_t>(std::clamp(row, 0.0, static_cast<double>(image.height)));
  };
  return {within(y - rows), within(y + rows + 1)};
}

bool has_flux_at(const SkyModel& sky, const Component& peak, const ImageGeometry& grid) {
  // A multi-scale CLEAN leaves a trace in every pixel.
  const double least = 1e-3 * size_of_intensity(peak);
  if (least == 0) return false;
  const double reach = 2 * std::max(std::hypot(grid.step_x[0], grid.step_x[1]),
                                    std::hypot(grid.step_y[0], grid.step_y[1]));
  const Cosines here = cosines_of(peak.position, grid.origin);
  const auto is_comparable = [&](const Position& it) {
    return it.origin && it.origin->frame == grid.origin.frame;
  };
  const auto is_there = [&](const Component& it) {
    if (size_of_intensity(it) < least || !is_comparable(it.position)) return false;
    const Cosines there = cosines_of(it.position, grid.origin);
    return std::hypot(there.l - here.l, there.m - here.m, there.n_minus_1 - here.n_minus_1) <=
           reach + it.shape.major / 2;
  };

  bool found = std::ranges::any_of(sky.components, is_there);
  for (const Image& image : sky.images) {
    if (!is_comparable(image.corner)) continue;
    const auto [first, last] = rows_near(image, peak.position, reach);
    visit_points(image, first, last, [&](std::size_t, std::size_t, const Component& point) {
      found = found || is_there(point);
    });
  }
  return found;
}

}  // namespace

void warn_of_overlaps(std::span<ModelFile> models) {
  std::set<std::pair<const ModelFile*, const ModelFile*>> warned;
  for (ModelFile& image : models) {
    // One that was made in memory may have no pixel size, or no place on the sky.
    if (!image.grid || image.grid->pixels() == 0 || !image.grid->has_origin) continue;
    if (models.size() == 1) continue;
    const Component peak = peak_of(image);
    for (const ModelFile& other : models) {
      if (&other == &image || warned.contains({&other, &image})) continue;
      // Parts of one image may well lie side by side.
      if (image.whole && image.whole == other.whole) continue;
      if (!has_flux_at(other.sky, peak, *image.grid)) continue;
      warned.emplace(&image, &other);
      image.warnings.push_back(
          about(image.path, warning("counted-twice",
                                    "{} has flux at this image's brightest pixel too, and they add "
                                    "up; if they are one model, it counts twice",
                                    quote(other.path.string()))));
    }
  }
}

}  // namespace skymodel::io
