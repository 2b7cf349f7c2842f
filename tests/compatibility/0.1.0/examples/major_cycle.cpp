// A small imager: make a dirty image, take part of its peaks into the model, subtract, repeat.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <numbers>
#include <random>

#include <skymodel/skymodel.hpp>

namespace {

constexpr std::size_t rows = 2000;
constexpr std::size_t channels = 8;
constexpr std::size_t side = 128;
constexpr double cell = 2e-5;

using Samples = std::vector<std::complex<float>>;
/// Fluxes by pixel, counted along the rows.
using Sky = std::map<std::size_t, double>;

skymodel::Position position_of(std::size_t pixel) {
  const auto [y, x] = std::div(static_cast<int>(pixel), side);
  return {.l = (side / 2.0 - x) * cell, .m = (y - side / 2.0) * cell};
}

skymodel::SkyModel model_of(const Sky& sky) {
  skymodel::SkyModel model;
  for (const auto& [pixel, flux] : sky) {
    model.components.push_back({.position = position_of(pixel), .flux = {.i = flux}});
  }
  return model;
}

/// Stands in for a telescope.
Samples observe(const Sky& sky, const std::vector<double>& uvw,
                const std::vector<double>& frequencies) {
  Samples data(rows * channels);
  for (const auto& [pixel, flux] : sky) {
    const auto [l, m, origin] = position_of(pixel);
    for (std::size_t at = 0; at < data.size(); ++at) {
      const double* const row = &uvw[at / channels * 3];
      const double path = row[0] * l + row[1] * m + row[2] * (std::sqrt(1 - l * l - m * m) - 1);
      const double turns = path * frequencies[at % channels] / 299792458;
      data[at] += std::complex<float>(std::polar(flux, 2 * std::numbers::pi * turns));
    }
  }
  return data;
}

/// Stands in for a minor cycle: takes the local maxima that are near the highest.
void take_peaks(const std::vector<double>& pixels, double weight, Sky& found) {
  const double threshold = 0.6 * std::ranges::max(pixels);
  for (std::size_t at = side; at < pixels.size() - side; ++at) {
    const double around =
        std::max({threshold, pixels[at - 1], pixels[at + 1], pixels[at - side], pixels[at + side]});
    if (pixels[at] > around) found[at] += 0.7 * pixels[at] / weight;
  }
}

}  // namespace

int main() try {
  using namespace skymodel;

  std::mt19937 random;
  std::normal_distribution<double> metres(0, 1500);
  std::vector<double> uvw(3 * rows);
  for (double& value : uvw) value = metres(random);
  std::vector<double> frequencies = {1e9};
  while (frequencies.size() < channels) frequencies.push_back(frequencies.back() + 2e7);
  const Sky truth = {{64 * side + 64, 3}, {20 * side + 90, 1}, {101 * side + 33, 0.25}};
  const Samples data = observe(truth, uvw, frequencies);

  const Observation observation = {.frequencies = frequencies};
  Samples residual = data;
  const VisibilityBlock block = {
      .uvw = View<const double, 2>(uvw.data(), {rows, 3}),
      .data = View<std::complex<float>, 3>(residual.data(), {rows, channels, 1})};
  const Image frame = {.width = side,
                       .height = side,
                       .corner = position_of(0),
                       .step_x = {-cell, 0},
                       .step_y = {0, cell}};
  const Imager imager(frame, observation);
  Predictor predictor({}, observation, {.expected_rows = rows});

  Sky found;
  for (int cycle = 0; cycle < 16; ++cycle) {
    std::vector<double> pixels(side * side);
    const double weight = imager.add_dirty(block, {pixels.data(), {side, side}});
    take_peaks(pixels, weight, found);

    predictor.set_model(model_of(found));
    std::ranges::copy(data, residual.begin());
    predictor.subtract(block);
  }

  for (const auto& [pixel, flux] : found) {
    std::printf("x %zu, y %zu: %.2f Jy\n", pixel % side, pixel / side, flux);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
