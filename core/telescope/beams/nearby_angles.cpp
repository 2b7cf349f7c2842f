#include "core/telescope/beams/nearby_angles.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/each_isa.hpp"
#include "core/base/units.hpp"

namespace skymodel {
namespace {

/// A parabola goes through three of them, and the two between those check it.
constexpr std::array sample_places = {-1.0, -0.5, 0.0, 0.5, 1.0};

/// Real and imaginary parts of one element in every direction, at each of the samples.
using SampleRows = std::array<const double*, sample_places.size()>;

[[gnu::always_inline]] inline double on_parabola(const SampleRows& rows, std::size_t index,
                                                 double t) {
  return t * (t - 1) / 2 * rows[0][index] + (1 - t * t) * rows[2][index] +
         t * (t + 1) / 2 * rows[4][index];
}

SKYMODEL_FOR_EACH_ISA
void fill_from_parabola(SampleRows rows, std::size_t count, double place, double* __restrict row) {
  for (std::size_t index = 0; index < count; ++index) row[index] = on_parabola(rows, index, place);
}

/// Raises `errors` to the parabola's, and `sizes` to the values'.
SKYMODEL_FOR_EACH_ISA
void check_parabola(SampleRows rows, std::size_t count, double* __restrict errors,
                    double* __restrict sizes) {
  for (std::size_t index = 0; index < count; ++index) {
    const double error = std::abs(rows[1][index] - on_parabola(rows, index, -0.5)) +
                         std::abs(rows[3][index] - on_parabola(rows, index, 0.5));
    errors[index] = std::max(errors[index], error);
    sizes[index] = std::max(sizes[index], std::abs(rows[2][index]));
  }
}

}  // namespace

NearbyAngles::NearbyAngles(std::span<const double> angles) {
  if (angles.size() < 2 * sample_places.size()) return;
  for (const double angle : angles) places_.push_back(std::remainder(angle - angles[0], 2 * pi));
  const auto [least, most] = std::ranges::minmax(places_);
  if (most - least > degree) return;
  const double middle = (least + most) / 2;
  const double half = std::max((most - least) / 2, 1e-12);
  for (double& place : places_) place = (place - middle) / half;
  for (const double place : sample_places) samples_.push_back(angles[0] + middle + half * place);
}

std::vector<std::size_t> NearbyAngles::interpolate(const JonesTerm::Table& at_samples,
                                                   double tolerance,
                                                   const JonesTerm::Table& table) const {
  const std::size_t count = 2 * table.shape[3];
  std::vector<double> errors(count);
  std::vector<double> sizes(count);
  for (std::size_t frequency = 0; frequency < table.shape[1]; ++frequency) {
    for (std::size_t element = 0; element < table.shape[2]; ++element) {
      const auto row_of = [&](const JonesTerm::Table& of, std::size_t antenna) {
        return reinterpret_cast<double*>(&of(antenna, frequency, element, 0));
      };
      SampleRows rows;
      for (std::size_t sample = 0; sample < rows.size(); ++sample)
        rows[sample] = row_of(at_samples, sample);
      check_parabola(rows, count, errors.data(), sizes.data());
      for (std::size_t antenna = 0; antenna < places_.size(); ++antenna)
        fill_from_parabola(rows, count, places_[antenna], row_of(table, antenna));
    }
  }
  // The beam's peak is at least the largest of these values.
  const double allowed = tolerance * std::ranges::max(sizes);
  std::vector<std::size_t> rough;
  for (std::size_t direction = 0; direction < table.shape[3]; ++direction) {
    if (errors[2 * direction] + errors[2 * direction + 1] > allowed) rough.push_back(direction);
  }
  return rough;
}

}  // namespace skymodel
