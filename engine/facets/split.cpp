#include "engine/facets/split.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "core/base/fail.hpp"
#include "core/sky/image.hpp"

namespace skymodel {
namespace {

double chord_between(const Cosines& a, const Cosines& b) {
  const Cosines step = {a.l - b.l, a.m - b.m, a.n_minus_1 - b.n_minus_1};
  return std::sqrt(step.l * step.l + step.m * step.m + step.n_minus_1 * step.n_minus_1);
}

/// The pixels from `left` and `bottom` up to, but without, `right` and `top`.
struct PixelBox {
  std::size_t left = SIZE_MAX;
  std::size_t bottom = SIZE_MAX;
  std::size_t right = 0;
  std::size_t top = 0;
};

Image cropped_to_facet(const Image& image, const PixelBox& box,
                       const std::vector<std::uint32_t>& owners, std::uint32_t facet) {
  Image part = image;
  part.width = box.right - box.left;
  part.height = box.top - box.bottom;
  part.corner = position_of(image, static_cast<double>(box.left), static_cast<double>(box.bottom));
  for (auto& terms : part.coefficients) {
    for (Image::Pixels& term : terms) {
      auto pixels = std::make_shared<std::vector<float>>(part.width * part.height);
      for (std::size_t y = 0; y < part.height; ++y) {
        const std::size_t first = (box.bottom + y) * image.width + box.left;
        for (std::size_t x = 0; x < part.width; ++x) {
          if (owners[first + x] == facet) (*pixels)[y * part.width + x] = (*term)[first + x];
        }
      }
      term = std::move(pixels);
    }
  }
  return part;
}

void split_image(const Image& image, const Direction& phase_centre,
                 const std::vector<Facet>& facets, std::vector<SkyModel>& parts) {
  constexpr std::uint32_t empty = UINT32_MAX;
  std::vector<std::uint32_t> owners(image.width * image.height, empty);
  for (const auto& terms : image.coefficients) {
    for (const Image::Pixels& term : terms) {
      for (std::size_t pixel = 0; pixel < owners.size(); ++pixel)
        owners[pixel] = (*term)[pixel] != 0 ? 0 : owners[pixel];
    }
  }
  NearestFacet nearest(facets, image.corner.origin.value_or(phase_centre));
  std::vector<PixelBox> boxes(facets.size());
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      std::uint32_t& owner = owners[y * image.width + x];
      if (owner == empty) continue;
      const auto [l, m, origin] =
          position_of(image, static_cast<double>(x), static_cast<double>(y));
      owner = nearest.to({l, m, std::sqrt(std::max(0.0, 1 - l * l - m * m)) - 1});
      PixelBox& box = boxes[owner];
      box = {std::min(box.left, x), std::min(box.bottom, y), std::max(box.right, x + 1), y + 1};
    }
  }
  for (std::uint32_t facet = 0; facet < facets.size(); ++facet) {
    if (boxes[facet].right == 0) continue;
    parts[facet].images.push_back(cropped_to_facet(image, boxes[facet], owners, facet));
  }
}

}  // namespace

NearestFacet::NearestFacet(const std::vector<Facet>& facets, const Direction& origin) {
  for (std::uint32_t index = 0; index < facets.size(); ++index) {
    if (!facets[index].patches.empty()) continue;
    candidates_.emplace_back(index, cosines_of({.origin = facets[index].direction}, origin));
  }
}

std::uint32_t NearestFacet::to(const Cosines& direction, std::string_view patch) {
  if (chord_between(direction, last_) < margin_) return nearest_;
  if (candidates_.empty()) fail(ErrorKind::input, "no facet has the patch '{}'", patch);
  // A tie goes to the first, and rounding must not break it.
  constexpr double tie = 1e-14;
  double least = INFINITY;
  double next = INFINITY;
  for (const auto& [index, centre] : candidates_) {
    double chord = chord_between(direction, centre);
    if (chord < least - tie) {
      std::swap(chord, least);
      nearest_ = index;
    }
    next = std::min(next, chord);
  }
  last_ = direction;
  margin_ = (next - least) / 2 - tie;
  return nearest_;
}

std::vector<SkyModel> split_model(const SkyModel& model, const Direction& phase_centre,
                                  const std::vector<Facet>& facets) {
  if (facets.size() == 1 && facets.front().patches.empty()) return {model};
  std::unordered_map<std::string_view, std::size_t> named;
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    for (const std::string& patch : facets[facet].patches) named.try_emplace(patch, facet);
  }
  std::vector<SkyModel> parts(facets.size());
  NearestFacet nearest(facets, phase_centre);
  for (const Component& each : model.components) {
    const auto found = named.find(each.patch);
    const std::size_t facet = found != named.end()
                                  ? found->second
                                  : nearest.to(cosines_of(each.position, phase_centre), each.patch);
    parts[facet].components.push_back(each);
  }
  for (const Image& image : model.images) {
    if (const auto found = named.find(""); found != named.end()) {
      parts[found->second].images.push_back(image);
    } else {
      split_image(image, phase_centre, facets, parts);
    }
  }
  return parts;
}

}  // namespace skymodel
