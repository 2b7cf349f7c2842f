#include "core/sky/image.hpp"

#include <algorithm>
#include <cstdint>

namespace skymodel {
namespace {

constexpr std::array stokes_members = {&Stokes::i, &Stokes::q, &Stokes::u, &Stokes::v};

/// For each pixel of a row, how many coefficients there are without the zeros at the end.
void count_coefficients(const std::vector<Image::Pixels>& terms, std::size_t row,
                        std::vector<int>& counts) {
  std::ranges::fill(counts, 0);
  int power = 0;
  for (const Image::Pixels& term : terms) {
    const float* const pixels = term->data() + row * counts.size();
    ++power;
    for (std::size_t x = 0; x < counts.size(); ++x) counts[x] = pixels[x] != 0 ? power : counts[x];
  }
}

/// Reuses the memory of the terms.
void set_polynomial(const Image& image, std::size_t parameter, std::size_t pixel, int count,
                    Spectrum& spectrum) {
  spectrum.reference_frequency = image.reference_frequency;
  spectrum.parameter = static_cast<StokesParameter>(parameter);
  spectrum.terms.resize(count - 1);
  const double ratio = image.reference_frequency / image.frequency_scale;
  double scale = 1;
  for (int power = 1; power < count; ++power) {
    scale *= ratio;
    spectrum.terms[power - 1] = (*image.coefficients[parameter][power])[pixel] * scale;
  }
}

}  // namespace

Position position_of(const Image& image, double x, double y) {
  return {image.corner.l + x * image.step_x[0] + y * image.step_y[0],
          image.corner.m + x * image.step_x[1] + y * image.step_y[1], image.corner.origin};
}

std::size_t count_points(const Image& image) {
  const auto& [i, q, u, v] = image.coefficients;
  if (i.size() == 1 && q.empty() && u.empty() && v.empty()) {
    // By far the commonest kind. An image's pixels can be counted in 32 bits, which vectorises.
    std::uint32_t nonzero = 0;
    for (const float value : *i[0]) nonzero += value != 0 ? 1 : 0;
    return nonzero;
  }
  std::size_t points = 0;
  std::vector<int> counts(image.width);
  std::vector<int> any_flat(image.width);
  for (std::size_t y = 0; y < image.height; ++y) {
    std::ranges::fill(any_flat, 0);
    for (const auto& terms : image.coefficients) {
      if (terms.empty()) continue;
      count_coefficients(terms, y, counts);
      for (std::size_t x = 0; x < image.width; ++x) {
        points += counts[x] > 1 ? 1 : 0;
        any_flat[x] |= counts[x] == 1 ? 1 : 0;
      }
    }
    points += std::ranges::count(any_flat, 1);
  }
  return points;
}

std::size_t count_points(const SkyModel& model) {
  std::size_t points = model.components.size();
  for (const Image& image : model.images) points += count_points(image);
  return points;
}

void visit_points(const Image& image, std::size_t first_row, std::size_t last_row,
                  const std::function<void(std::size_t, std::size_t, Component&&)>& take) {
  std::array<std::vector<int>, 4> counts;
  counts.fill(std::vector<int>(image.width));
  // These serve every pixel, since most takers only look.
  Component flat = {.spectrum = {.band_start = image.band_start, .band_end = image.band_end}};
  Component varying = flat;
  varying.spectrum.law = SpectralLaw::polynomial;
  for (std::size_t y = first_row; y < last_row; ++y) {
    for (std::size_t parameter = 0; parameter < counts.size(); ++parameter) {
      if (image.coefficients[parameter].empty()) continue;
      count_coefficients(image.coefficients[parameter], y, counts[parameter]);
    }
    for (std::size_t x = 0; x < image.width; ++x) {
      const std::size_t pixel = y * image.width + x;
      const auto give = [&](Component& point) {
        point.position = position_of(image, static_cast<double>(x), static_cast<double>(y));
        take(x, y, std::move(point));
      };
      flat.flux = {};
      bool any_flat = false;
      for (std::size_t parameter = 0; parameter < counts.size(); ++parameter) {
        const int count = counts[parameter][x];
        if (count == 0) continue;
        if (count > 1) varying.flux = {};
        (count > 1 ? varying : flat).flux.*stokes_members[parameter] =
            (*image.coefficients[parameter][0])[pixel];
        any_flat |= count == 1;
        if (count == 1) continue;
        set_polynomial(image, parameter, pixel, count, varying.spectrum);
        give(varying);
      }
      if (any_flat) give(flat);
    }
  }
}

bool is_dense(const Image& image, std::size_t points) {
  // A point takes about a hundred times the memory of a pixel, and as much longer to plan.
  return points >= 1 << 17 && points >= image.width * image.height / 64;
}

}  // namespace skymodel
