#include "io/model/image/components.hpp"

#include <optional>

#include "io/model/readers.hpp"

namespace skymodel::io {
namespace {

constexpr std::array stokes_members = {&Stokes::i, &Stokes::q, &Stokes::u, &Stokes::v};

/// The coefficients of a pixel, without the zeros at the end.
std::size_t count_coefficients(const std::vector<Pixels>& planes, std::size_t pixel) {
  std::size_t count = planes.size();
  while (count > 0 && planes[count - 1][pixel] == 0) --count;
  return count;
}

std::size_t count_components(const ImageLayer& layer, std::size_t pixel) {
  std::size_t varying = 0;
  bool any_flat = false;
  for (const auto& planes : layer.coefficients) {
    const std::size_t count = count_coefficients(planes, pixel);
    varying += count > 1 ? 1 : 0;
    any_flat = any_flat || count == 1;
  }
  return varying + (any_flat ? 1 : 0);
}

void add_pixel(ModelFile& model, const ModelImage& image, const ImageLayer& layer,
               std::size_t pixel, const ModelOptions& options) {
  const std::size_t x = pixel % image.geometry.width;
  const std::size_t y = pixel / image.geometry.width;
  const Component blank = {
      .position = image.geometry.position_of(static_cast<double>(x), static_cast<double>(y)),
      .spectrum = {.band_start = layer.band_start, .band_end = layer.band_end}};
  const auto add = [&](Component&& component) {
    try {
      add_component(model, std::move(component), options);
    } catch (const Error& error) {
      fail(error.kind(), "pixel ({}, {}): {}", x + 1, y + 1, error.what());
    }
  };

  std::optional<Component> flat;
  for (std::size_t parameter = 0; parameter < stokes_members.size(); ++parameter) {
    const auto& planes = layer.coefficients[parameter];
    const std::size_t count = count_coefficients(planes, pixel);
    if (count == 1) {
      if (!flat) flat = blank;
      flat->flux.*stokes_members[parameter] = planes[0][pixel];
    }
    if (count <= 1) continue;

    Component varying = blank;
    varying.flux.*stokes_members[parameter] = planes[0][pixel];
    varying.spectrum.law = SpectralLaw::polynomial;
    varying.spectrum.reference_frequency = image.centre_frequency;
    varying.spectrum.parameter = static_cast<StokesParameter>(parameter);
    varying.spectrum.terms.resize(count - 1);
    double scale = 1;
    for (std::size_t power = 1; power < count; ++power) {
      scale *= image.centre_frequency / image.half_span;
      varying.spectrum.terms[power - 1] = planes[power][pixel] * scale;
    }
    add(std::move(varying));
  }
  if (flat) add(std::move(*flat));
}

}  // namespace

void add_pixels(ModelFile& model, const ModelImage& image, const ModelOptions& options) {
  const std::size_t pixels = image.geometry.pixels();
  std::size_t count = model.sky.components.size();
  for (const ImageLayer& layer : image.layers) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) count += count_components(layer, pixel);
    require_room_for(count);
  }
  model.sky.components.reserve(count);
  for (const ImageLayer& layer : image.layers) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      if (count_components(layer, pixel) > 0) add_pixel(model, image, layer, pixel, options);
    }
  }
}

}  // namespace skymodel::io
