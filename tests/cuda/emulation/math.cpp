// Each result is as far from the truth as the programming guide allows, on a side that depends only
// on the argument. So equal arguments err alike, as they do on a GPU. Zero gives exact results,
// as the PTX manual promises.

#include <algorithm>
#include <numbers>

#include "tests/cuda/emulation/emulation.hpp"
#include "tests/cuda/emulation/threads.hpp"

namespace {

using std::numbers::pi;

/// The float farthest from `exact` that is within `bound` of it.
float spoil(double exact, double bound, float argument, int salt) {
  if (argument == 0) return static_cast<float>(exact);
  const std::uint64_t hash = std::bit_cast<std::uint32_t>(argument) * 0x9e3779b97f4a7c15;
  const auto result =
      static_cast<float>((hash >> (60 + salt) & 1) != 0 ? exact + bound : exact - bound);
  return std::abs(result - exact) <= bound ? result
                                           : std::nextafter(result, static_cast<float>(exact));
}

double last_place(double value) {
  const float size = std::abs(static_cast<float>(value));
  return std::nextafter(size, INFINITY) - size;
}

}  // namespace

void __sincosf(float angle, float* sine, float* cosine) {  // NOLINT(bugprone-reserved-identifier)
  using namespace skymodel::emulation;
  static const double sine_bound = std::exp2(-21.41);
  static const double cosine_bound = std::exp2(-21.19);
  // Beyond pi, the guide says only that the error is larger.
  const double growth = std::max(1.0, std::abs(angle) / pi);
  *sine = spoil(std::sin(double{angle}), growth * sine_bound, angle, 0);
  *cosine = spoil(std::cos(double{angle}), growth * cosine_bound, angle, 1);
  if (running_gpu() == machine.miscalculating_gpu) *sine = -*sine;
}

float exp2f(float exponent) {
  const double exact = std::exp2(double{exponent});
  return spoil(exact, 2 * last_place(exact), exponent, 0);
}

void sincospif(float half_turns, float* sine, float* cosine) {
  double exact_sine = 0;
  double exact_cosine = 0;
  sincospi(half_turns, &exact_sine, &exact_cosine);
  *sine = spoil(exact_sine, last_place(exact_sine), half_turns, 0);
  *cosine = spoil(exact_cosine, last_place(exact_cosine), half_turns, 1);
}

void sincospi(double half_turns, double* sine, double* cosine) {
  *sine = std::sin(pi * half_turns);
  *cosine = std::cos(pi * half_turns);
}
