#include "commands/drawing/colour_scale.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "commands/drawing/ticks.hpp"
#include "core/base/units.hpp"

namespace skymodel::commands {
namespace {

/// Green (2011, Bull. Astr. Soc. India 39, 289), short of black and of white.
std::array<double, 3> cubehelix(double level) {
  const double brightness = 0.05 + 0.9 * level;
  const double swing = 0.7 * brightness * (1 - brightness);
  const std::complex<double> turn = std::polar(swing, 2 * pi * (1 + 0.5 / 3 - 1.0 * level));
  return {brightness - 0.14861 * turn.real() + 1.78277 * turn.imag(),
          brightness - 0.29227 * turn.real() - 0.90649 * turn.imag(),
          brightness + 1.97294 * turn.real()};
}

/// Each half darkens alike, so that neither sign looks the stronger.
std::array<double, 3> blue_to_red(double level) {
  constexpr auto stops = std::to_array<std::array<double, 3>>({{0.03, 0.17, 0.42},
                                                               {0.33, 0.60, 0.82},
                                                               {0.96, 0.96, 0.95},
                                                               {0.88, 0.45, 0.33},
                                                               {0.42, 0.02, 0.10}});
  const double along = level * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(along), stops.size() - 2);
  std::array<double, 3> colour = {};
  for (std::size_t part = 0; part < colour.size(); ++part) {
    colour[part] =
        std::lerp(stops[stop][part], stops[stop + 1][part], along - static_cast<double>(stop));
  }
  return colour;
}

struct ValueSpread {
  explicit ValueSpread(std::span<const double> values) {
    std::vector<double> sizes;
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
      sizes.push_back(std::abs(value));
    }
    if (low == high) high = 1;
    if (sizes.empty()) return;
    const auto median = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, median);
    noise = 1.4826 * *median;
  }

  double peak() const { return std::max(high, -low); }

  double low = 0;
  double high = 0;
  double noise = 0;  ///< The standard deviation of a Gaussian with the same median size.
};

}  // namespace

std::array<double, 3> colour_in(ColourMap map, double level) {
  if (map == ColourMap::diverging) return blue_to_red(level);
  return cubehelix(map == ColourMap::cells ? 0.82 - 0.72 * level : level);
}

ColourScale ColourScale::for_sky(std::span<const double> values) {
  const ValueSpread spread(values);
  const double softening = std::max(2 * spread.noise, spread.peak() / 1000);
  // Deep sidelobes would take the colours that faint sources need.
  return {ColourMap::sky, std::max(spread.low, -softening), spread.high, softening};
}

ColourScale ColourScale::about_zero(std::span<const double> values) {
  const ValueSpread spread(values);
  return {ColourMap::diverging, -spread.peak(), spread.peak(),
          std::max(5 * spread.noise, spread.peak() / 1000)};
}

ColourScale ColourScale::logarithmic(std::span<const double> values) {
  const double high = ValueSpread(values).high;
  double low = high / 1.1;
  for (const double value : values) {
    if (value >= 0) low = std::min(low, std::max(value, 1e-6 * high));
  }
  return {ColourMap::cells, low, high, low / 1000};
}

ColourScale ColourScale::linear(double low, double high) {
  return {ColourMap::sky, low, high, 1e6 * std::max(high, -low)};
}

double ColourScale::level(double value) const {
  const auto stretched = [&](double it) { return std::asinh(it / softening); };
  return (stretched(value) - stretched(low)) / (stretched(high) - stretched(low));
}

std::vector<double> ColourScale::ticks() const {
  if (std::max(high, -low) < std::max(4 * softening, 10 * low)) return round_ticks(low, high);
  std::vector<double> chosen;
  const auto offer = [&](double value) {
    const auto is_near = [&](double other) { return std::abs(level(other) - level(value)) < 0.07; };
    if (value >= low && value <= high && std::ranges::none_of(chosen, is_near))
      chosen.push_back(value);
  };
  offer(0);
  for (const double end : {high, low}) {
    // To two digits, rounded into the range.
    const double step = std::pow(10, std::floor(std::log10(std::abs(end))) - 1);
    if (end != 0) offer(step * (end == high ? std::floor(end / step) : std::ceil(end / step)));
  }
  const auto top = static_cast<int>(std::floor(std::log10(std::max(high, -low))));
  for (const double digit : {1, 3}) {
    for (int power = top; power >= top - 7; --power) {
      offer(digit * std::pow(10, power));
      offer(-digit * std::pow(10, power));
    }
  }
  return chosen;
}

}  // namespace skymodel::commands
