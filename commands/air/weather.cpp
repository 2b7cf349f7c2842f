#include "commands/air/weather.hpp"

#include <algorithm>
#include <complex>
#include <random>

#include "core/base/aligned_array.hpp"
#include "core/base/fail.hpp"
#include "cpu/fft.hpp"

namespace skymodel::commands {
namespace {

/// As a share of the mean. The sound that it makes mixes the vapour, so it is kept quiet.
constexpr double mass_rms = 1e-4;

/// From 0 to 1. std::uniform_real_distribution differs between libraries.
double uniform(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53;
}

/// Adds up waves along one axis of the grid.
class WaveSum {
 public:
  explicit WaveSum(int cells)
      : cells_(cells), fft_(cells), waves_(std::size_t{2} * cells), sums_(std::size_t{2} * cells) {}

  /// The most cycles across the grid, for a wave that is longer than two cells.
  int most_cycles() const { return (cells_ - 1) / 2; }

  /// At each cell. `amplitude` takes a number of cycles, from `least` up.
  template <typename Amplitude>
  const std::complex<double>* of(int least, const Amplitude& amplitude) {
    auto* const waves = reinterpret_cast<std::complex<double>*>(waves_.data());
    std::fill_n(waves, cells_, 0);
    for (int cycles = least; cycles <= most_cycles(); ++cycles)
      waves[(cycles + cells_) % cells_] = amplitude(cycles);
    fft_(waves_.data(), sums_.data());
    return reinterpret_cast<const std::complex<double>*>(sums_.data());
  }

 private:
  int cells_;
  cpu::Fft<double> fft_;
  AlignedArray<double> waves_, sums_;
};

/// Only the waves' phases are random, so every seed has just the spectrum that was asked for. Every
/// rank draws them all.
void fill_vapour(const Weather& weather, const air::Shape& slab, int first_row,
                 std::mt19937_64& random, std::vector<float>& values) {
  const air::Shape& grid = weather.grid;
  WaveSum along_x(grid.columns);
  WaveSum along_y(grid.rows);
  WaveSum along_z(grid.layers);
  const int most_x = along_x.most_cycles();
  const int most_z = along_z.most_cycles();
  std::vector<std::complex<double>> partial(std::size_t{1} * slab.rows * slab.layers *
                                            (most_x + 1));
  const auto at = [&](int x, int y, int z) -> std::complex<double>& {
    return partial[(std::size_t{1} * y * slab.layers + (z + slab.layers) % slab.layers) *
                       (most_x + 1) +
                   x];
  };

  // Of a column's mean, at the baseline of path_rms: the mean of east-west and north-south.
  double structure = 0;
  const auto wave = [&](int x, int y, int z) -> std::complex<double> {
    // A real wave and its mirror image are the same wave.
    if (std::array{x, y, z} <= std::array{0, 0, 0}) return 0;
    const double east = 2 * pi * x / grid.columns;
    const double north = 2 * pi * y / grid.rows;
    const double power = std::pow(std::hypot(east, north, 2 * pi * z / grid.layers), -11.0 / 3);
    const double cells = path_rms_baseline / weather.cell;
    if (z == 0) structure += power * (1 - (std::cos(east * cells) + std::cos(north * cells)) / 2);
    return std::polar(std::sqrt(power), 2 * pi * uniform(random));
  };
  for (int z = -most_z; z <= most_z; ++z) {
    for (int x = 0; x <= most_x; ++x) {
      const auto* sums = along_y.of(-along_y.most_cycles(), [&](int y) { return wave(x, y, z); });
      for (int y = 0; y < slab.rows; ++y) at(x, y, z) = sums[first_row + y];
    }
  }

  const double mean_path = wet_refractivity * grid.layers * weather.cell;
  const double scale = weather.path_rms / mean_path / std::sqrt(structure);
  for (int y = 0; y < slab.rows; ++y) {
    for (int x = 0; x <= most_x; ++x) {
      const auto* sums = along_z.of(-most_z, [&](int z) { return at(x, y, z); });
      for (int z = 0; z < slab.layers; ++z) at(x, y, z) = sums[z];
    }
    for (int z = 0; z < slab.layers; ++z) {
      const auto* sums = along_x.of(0, [&](int x) { return at(x, y, z); });
      for (int x = 0; x < slab.columns; ++x)
        values[slab.index(air::vapour, x, y, z)] = static_cast<float>(scale * sums[x].real());
    }
  }
}

/// The vapour is squeezed with the air that holds it.
void add_masses(const air::Shape& grid, const air::Shape& slab, int first_row,
                std::mt19937_64 random, std::vector<float>& values) {
  double mean = 0;
  std::mt19937_64 ahead = random;
  for (std::size_t cell = 0; cell < grid.cells(); ++cell)
    mean += uniform(ahead) / static_cast<double>(grid.cells());
  random.discard(grid.cells() / grid.rows * first_row);
  for (int y = 0; y < slab.rows; ++y) {
    for (int z = 0; z < slab.layers; ++z) {
      for (int x = 0; x < slab.columns; ++x) {
        const auto excess = static_cast<float>(mass_rms * std::sqrt(12) * (uniform(random) - mean));
        values[slab.index(air::mass, x, y, z)] = excess;
        values[slab.index(air::vapour, x, y, z)] += excess;
      }
    }
  }
}

void require_from(double least, double most, double value, std::string_view option,
                  std::string_view unit) {
  if (value >= least && value <= most) return;
  fail(ErrorKind::usage, "{} is {:g} {}; it must be from {:g} to {:g}", option, value, unit, least,
       most);
}

}  // namespace

void validate(const Weather& weather) {
  const air::Shape& grid = weather.grid;
  require_from(1, path_rms_baseline / 2, weather.cell, "--cell", "m");
  require_from(0, 100, weather.path_rms * 1e3, "--path-rms", "mm");
  require_from(0, 200, weather.wind_speed, "--wind", "m/s");
  require_from(1, 8192, std::max({grid.columns, grid.rows, grid.layers}), "a side of --grid",
               "cells");
  if (const double width = std::min(grid.columns, grid.rows) * weather.cell;
      width < 2 * path_rms_baseline) {
    fail(ErrorKind::usage,
         "the grid is {:g} m wide, and must be at least twice the {:g} m on which --path-rms is "
         "measured; raise --grid or --cell",
         width, path_rms_baseline);
  }
}

std::vector<float> starting_air(const Weather& weather, const air::Shape& slab, int first_row) {
  std::vector<float> values(slab.size());
  std::mt19937_64 random(weather.seed);
  fill_vapour(weather, slab, first_row, random, values);
  add_masses(weather.grid, slab, first_row, random, values);
  return values;
}

}  // namespace skymodel::commands
