#include "io/model/image/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/geometry.hpp"
#include "core/text.hpp"
#include "io/model/readers.hpp"

namespace skymodel::io {
namespace {

double size_of_intensity(const Component& component) {
  return std::abs(component.flux.i);
}

bool has_flux_at(const ModelFile& model, const Component& peak, const ImageGeometry& grid) {
  // A multi-scale CLEAN leaves a trace in every pixel.
  const double least = 1e-3 * size_of_intensity(peak);
  const double reach = 2 * std::max(std::hypot(grid.step_x[0], grid.step_x[1]),
                                    std::hypot(grid.step_y[0], grid.step_y[1]));
  const Cosines here = cosines_of(peak.position, grid.origin);
  return least > 0 && std::ranges::any_of(model.sky.components, [&](const Component& it) {
           const auto& origin = it.position.origin;
           if (size_of_intensity(it) < least || !origin || origin->frame != grid.origin.frame)
             return false;
           const Cosines there = cosines_of(it.position, grid.origin);
           return std::hypot(there.l - here.l, there.m - here.m,
                             there.n_minus_1 - here.n_minus_1) <= reach + it.shape.major / 2;
         });
}

}  // namespace

void warn_of_overlaps(std::span<ModelFile> models, std::span<const ImageSet> sets) {
  std::set<std::pair<const ModelFile*, const ModelFile*>> warned;
  for (std::size_t index = 0; index < sets.size(); ++index) {
    ModelFile& image = models.last(sets.size())[index];
    const Component& peak = *std::ranges::max_element(image.sky.components, {}, size_of_intensity);
    for (const ModelFile& other : models) {
      if (&other == &image || warned.contains({&other, &image})) continue;
      if (!has_flux_at(other, peak, sets[index].geometry)) continue;
      warned.emplace(&image, &other);
      image.warnings.push_back(about(
          image.path, fmt::format("{} has flux at this image's brightest pixel too, and they add "
                                  "up; if they are one model, it counts twice",
                                  quote(other.path.string()))));
    }
  }
}

}  // namespace skymodel::io
