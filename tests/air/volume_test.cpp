// What the command's tests cannot see, since the screen has only two dimensions.

#include "commands/air/volume.hpp"

#include <complex>

#include <gtest/gtest.h>

namespace skymodel::test {
namespace {

class StartingAir : public testing::Test {
 protected:
  double value(air::Quantity quantity, int x, int y, int z) {
    return values[grid.index(quantity, x, y, z) - grid.row_size()];
  }

  /// In parts a million, from the pressures in hPa.
  double excess_refractivity(int x, int y, int z) {
    const auto of = [](double pressure, double vapour) {
      return 77.6 * pressure / 292 + 3.73e5 * vapour / (292 * 292);
    };
    return of(1013.25 * (1 + value(air::mass, x, y, z)), 10 * (1 + value(air::vapour, x, y, z))) -
           of(1013.25, 10);
  }

  /// Each cell counts by a tent about its centre.
  double interpolated(double east, double north, int z) {
    const auto tent = [](double cells, int side) {
      return std::max(0.0, 1 - std::abs(std::remainder(cells, side)));
    };
    double sum = 0;
    for (int y = 0; y < grid.rows; ++y) {
      for (int x = 0; x < grid.columns; ++x) {
        const double weight =
            tent(east / 200 + 6 - x, grid.columns) * tent(north / 200 + 5 - y, grid.rows);
        if (weight > 0) sum += weight * excess_refractivity(x, y, z);
      }
    }
    return sum;
  }

  double wave_amplitude(int east, int north, int up) {
    std::complex<double> sum = 0;
    for (int cell = 0; cell < static_cast<int>(grid.cells()); ++cell) {
      const int x = cell % 12;
      const int y = cell / 12 % 11;
      const int z = cell / 132;
      const double turns = east * x / 12.0 + north * y / 11.0 + up * z / 6.0;
      sum += (value(air::vapour, x, y, z) - value(air::mass, x, y, z)) *
             std::polar(1.0, 2 * pi * turns);
    }
    return std::abs(sum);
  }

  air::Shape grid = {12, 11, 6};
  Warnings warnings;
  commands::Volume volume = {
      {.grid = grid, .cell = 200, .wind_from = 30 * degree}, {"cpu"}, 0, io::one_rank(), warnings};
  std::span<const float> values = volume.values();
};

TEST_F(StartingAir, HasAKolmogorovSpectrumInThreeDimensions) {
  const double longest = wave_amplitude(1, 0, 0);
  for (const auto [east, north, up] :
       {std::array{0, 1, 0}, {0, 0, 1}, {0, 0, 2}, {5, -5, 2}, {-2, 3, -1}, {0, -4, 1}}) {
    const double ratio = 12 * std::hypot(east / 12.0, north / 11.0, up / 6.0);
    EXPECT_NEAR(std::pow(wave_amplitude(east, north, up) / longest, 2) / std::pow(ratio, -11.0 / 3),
                1, 1e-4);
  }
  EXPECT_LT(wave_amplitude(0, 0, 0), 1e-5 * longest);
}

TEST_F(StartingAir, DelaysARayByTheIntegralOfItsRefractivity) {
  // After 100 s, the air above a place is what was 1 km upwind of it.
  for (const commands::Ray ray :
       {commands::Ray{130, -470}, {-5000, 90, 0.3, -0.6}, {40, 3333, -2, 0.1}, {0, 0, 7, -8}}) {
    constexpr int samples = 600;
    double path = 0;
    for (int sample = 0; sample < samples; ++sample) {
      const double height = 1200 * (sample + 0.5) / samples;
      path += 1e-6 * 1200 / samples * std::hypot(1, ray.east_slope, ray.north_slope) *
              interpolated(ray.east + 500 + ray.east_slope * height,
                           ray.north + 866.0254 + ray.north_slope * height, sample / 100);
    }
    const auto only = [&](std::size_t) { return ray; };
    EXPECT_GT(std::abs(path), 1e-4);
    EXPECT_NEAR(volume.delays(1, only, 100).front() * 299792458, path, 1e-5);
  }
}

}  // namespace
}  // namespace skymodel::test
