// The vector code of each instruction set against the plain evaluation, and that against closed
// forms.

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include <gtest/gtest.h>

#include "core/base/units.hpp"
#include "core/base/vector3.hpp"
#include "core/telescope/stations/evaluation.hpp"

namespace skymodel {
namespace {

constexpr FieldAxes level = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Triad triad_along(const Vector3& vector) {
  const Vector3 towards = normalised(vector);
  const Vector3 east = normalised(cross({0.1, 0.6, 0.8}, towards));
  return {east, cross(towards, east), towards};
}

/// Four by four, about the origin.
ElementArray square_array(double spacing) {
  std::vector<Radiator<double>> elements;
  for (const double x : {-1.5, -0.5, 0.5, 1.5}) {
    for (const double y : {-1.5, -0.5, 0.5, 1.5})
      elements.push_back({x * spacing, y * spacing, 0, 0});
  }
  return {elements, 1.0 / 16};
}

struct Values {
  explicit Values(const StationRequest& request)
      : shape({request.antennas.size(), request.frequencies.size(),
               request.factors.element ? 4U : 1U, request.directions.size()}),
        numbers(shape[0] * shape[1] * shape[2] * shape[3], NAN) {}

  JonesTerm::Table table() { return {numbers.data(), shape}; }

  JonesTerm::Table::Shape shape;
  std::vector<std::complex<double>> numbers;
};

class StationVectors : public testing::TestWithParam<ElementKind> {
 protected:
  StationVectors() {
    array_.element = GetParam();
    array_.hamaker = {.centre = 180e6, .range = 60e6};
    for (int index = 0; index < 100; ++index) {
      const double size = 0.5 * std::pow(0.5, index / 10 % 5 + index / 2 % 5);
      array_.hamaker.coefficients.emplace_back(size * uniform(), size * uniform());
    }
    // As in real sets, these are not quite orthonormal.
    const FieldAxes tilted = {{{0.8, 0.000001, -0.6}, {0, 1, 0}, {0.6, 0, 0.800001}}};
    const AntennaField tiled = {level, scattered(24, 13), square_array(1.25)};
    array_.stations = {{tiled},
                       {tiled},
                       {{level, square_array(5), square_array(1.25)}},
                       {{tilted, scattered(48, 40)}},
                       {{tilted, scattered(9, 3)}, {level, scattered(7, 5), square_array(1)}},
                       {{level, {}}},
                       {mwa_tile({-2559454, 5095372, -2849057},
                                 {0, 2, 4, 6, 1, 3, 32, 7, 2, 4, 6, 8, 3, 5, 7, 9})}};
  }

  double uniform() { return std::uniform_real_distribution(-1.0, 1.0)(random_); }

  ElementArray scattered(int count, double radius) {
    std::vector<Radiator<double>> elements(count);
    for (auto& it : elements) it = {radius * uniform(), radius * uniform(), uniform() / 100, 0};
    return {elements, 1.0 / count};
  }

  /// The pointing and the main lobe, the zenith, the horizon and along each dipole, a null of the
  /// square station at 150 MHz, and then anywhere.
  std::vector<Triad> awkward_triads(std::size_t count) {
    std::vector<Vector3> all = {pointing_};
    while (all.size() < 16) all.push_back({0.3 + uniform() / 30, 0.2 + uniform() / 30, 0.93});
    const double null = pointing_[0] + speed_of_light / 150e6 / 20;
    all.insert(all.end(), {{0, 0, 1},
                           {1e-9, -1e-9, 1},
                           {0, 0, -1},
                           {1, 0, 0},
                           {0, -1, 0},
                           {1, 1e-7, 1e-9},
                           {0.6, 0.8, 1e-12},
                           {0.6, 0.8, -1e-12},
                           {null, 0, std::sqrt(1 - null * null)}});
    while (all.size() < count) all.push_back({uniform(), uniform(), uniform()});
    std::vector<Triad> triads(count);
    std::ranges::transform(all, triads.begin(), triad_along);
    return triads;
  }

  void compare(StationFactors factors, const std::vector<double>& frequencies,
               std::size_t directions, const std::vector<std::int32_t>& antennas, bool with_left) {
    const std::vector<Triad> triads = awkward_triads(directions);
    std::vector<Jones> left(with_left ? antennas.size() * frequencies.size() : 0);
    const auto number = [&] { return std::polar(0.5, pi * uniform()); };
    for (Jones& it : left) {
      it =
          factors.element ? Jones{number(), number(), number(), number()} : Jones::scalar(number());
    }
    const StationRequest request = {
        array_, factors, antennas, frequencies, triads, pointing_, normalised({0.25, 0.2, 1}),
        left};
    Values want(request);
    evaluate_plainly(request, want.table());
    for (const StationKernelTable* kernels : station_kernel_tables()) {
      for (const double tolerance : {1e-3, station_error_in_float, 1e-9, station_error_in_double}) {
        Values got(request);
        evaluate_in_vectors(request, got.table(), tolerance, *kernels);
        double squares = 0;
        double worst = 0;
        for (std::size_t index = 0; index < want.numbers.size(); ++index) {
          const double square = std::norm(got.numbers[index] - want.numbers[index]);
          squares += square;
          worst = std::max(worst, square);
        }
        SCOPED_TRACE(testing::Message() << kernels->in_float.lanes << " lanes, " << tolerance);
        EXPECT_LT(std::sqrt(squares / static_cast<double>(want.numbers.size())), tolerance);
        EXPECT_LT(std::sqrt(worst), 8 * tolerance);
      }
    }
  }

  std::mt19937_64 random_{1};
  StationArray array_;
  Vector3 pointing_ = normalised({0.3, 0.2, 0.93});
};

TEST_P(StationVectors, MatchThePlainBeamInAwkwardDirections) {
  for (const StationFactors factors : {StationFactors{true, true}, {true, false}, {false, true}}) {
    for (const bool with_left : {false, true}) {
      compare(factors, {150e6, 149e6, 151e6, 150.5e6, 150e6, 120e6, 230e6}, 41,
              {0, 1, 2, 3, 4, 5, 6, 0}, with_left);
    }
  }
}

TEST_P(StationVectors, MatchThePlainBeamOverBandsOfAnyWidth) {
  for (const double step : {0.0, 1e3, 1e5, 3e6}) {
    std::vector<double> frequencies(35);
    for (int index = 0; index < 35; ++index) frequencies[index] = 120e6 + index * step;
    compare({}, frequencies, 32, {3}, false);
  }
  compare({}, {140e6}, 275, {0, 4}, true);
}

INSTANTIATE_TEST_SUITE_P(Elements, StationVectors,
                         testing::Values(ElementKind::hamaker, ElementKind::dipole,
                                         ElementKind::dipole_cos, ElementKind::bowtie));

TEST(PlainStation, ASquareArrayIsAProductOfTwoGratings) {
  const StationArray array = {{{{level, square_array(5)}}}};
  const Vector3 pointing = normalised({0.3, 0.2, 0.9});
  const std::vector<Triad> triads = {triad_along({0.33, 0.18, 0.9}), triad_along({-0.7, 0.5, 0.1})};
  const std::vector<std::int32_t> antennas = {0};
  const std::vector<double> frequencies = {150e6};
  const StationRequest request = {array,  {true, false}, antennas, frequencies,
                                  triads, pointing,      {}};
  Values got(request);
  evaluate_plainly(request, got.table());
  for (std::size_t index = 0; index < triads.size(); ++index) {
    const auto grating = [&](std::size_t axis) {
      const double angle =
          pi * 5 * 150e6 / speed_of_light * (triads[index].centre[axis] - pointing[axis]);
      return std::sin(4 * angle) / (4 * std::sin(angle));
    };
    EXPECT_LT(std::abs(got.numbers[index] - grating(0) * grating(1)), 1e-14);
  }
}

}  // namespace
}  // namespace skymodel
