// The vector sin/cos and exp2 of every instruction set, over their whole ranges. They
// are reached through the kernel: one source of 1 Jy, at one wavelength per metre.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include <gtest/gtest.h>

#include "tests/compute/isas.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
std::vector<std::complex<double>> evaluate(const Isa& isa, ShapeKind shape, const Source& source,
                                           std::vector<double> u) {
  const std::size_t count = u.size();
  const std::size_t strips = count / strip_rows + 1;
  std::vector<double> uvw(row_values * strips * strip_rows);
  std::vector<double> sums(2 * strips * strip_rows);
  for (std::size_t row = 0; row < count; ++row) {
    uvw[row / strip_rows * row_values * strip_rows + row % strip_rows] = u[row];
  }
  const Channel channel = {.per_metre = 1};
  const Real flux = 1;
  const auto kernel = isa.kernels<Real>().direct;
  kernel({strips, 1, 1, uvw.data(), &channel, sums.data(), {}},
         {.count = 1,
          .shape = shape,
          .taper = shape == ShapeKind::point ? Taper::none : Taper::gaussian},
         &source, {&flux, 0});

  std::vector<std::complex<double>> result(count);
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t at = row / strip_rows * 2 * strip_rows + row % strip_rows;
    result[row] = {sums[at], sums[at + strip_rows]};
  }
  return result;
}

/// An even sweep of one turn, and then every magnitude from 2^-60 to 2^51 in both signs.
std::vector<double> all_turns() {
  std::vector<double> turns;
  constexpr int steps = 1 << 18;
  for (int step = -steps; step <= steps; ++step) turns.push_back(0.5 * step / steps);
  for (int step = -60'000; step < 51'000; ++step) {
    turns.push_back((step % 2 == 0 ? 1 : -1) * std::exp2(step / 1000.0));
  }
  return turns;
}

template <typename Real>
void expect_phasors(const Isa& isa, double worst_allowed, double rms_allowed) {
  const std::vector<double> turns = all_turns();
  const auto got = evaluate<Real>(isa, ShapeKind::point, {{.l = 1}, {}}, turns);
  double worst = 0;
  double power = 0;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const double angle = 2 * std::numbers::pi * std::remainder(turns[index], 1);
    const std::complex<double> error = got[index] - std::polar(1.0, angle);
    worst = std::max({worst, std::abs(error.real()), std::abs(error.imag())});
    power += std::norm(error);
  }
  EXPECT_LT(worst, worst_allowed);
  EXPECT_LT(std::sqrt(power / static_cast<double>(turns.size())), rms_allowed);
}

template <typename Real>
void expect_envelopes(const Isa& isa, double allowed) {
  // Squares of these are exact in float, so that only exp2 itself is measured.
  std::vector<double> roots;
  for (int step = 0; step < 4096; ++step) roots.insert(roots.end(), {step / 512.0, step / 8192.0});
  roots.insert(roots.end(), {9, 1e3, 1e25});
  const auto got = evaluate<Real>(isa, ShapeKind::gaussian, {{}, {.major = {1}}}, roots);
  for (std::size_t index = 0; index < roots.size(); ++index) {
    const double want = std::exp2(std::max(-64.0, -roots[index] * roots[index]));
    ASSERT_NEAR(got[index].real() / want, 1, allowed) << "at " << roots[index];
  }
}

class Simd : public testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    if (isa == nullptr) GTEST_SKIP() << "no " << GetParam() << " here";
  }

  const Isa* isa = test::isa_named(GetParam());
};

TEST_P(Simd, SinCosInFloat) {
  expect_phasors<float>(*isa, 7e-7, 2.5e-7);
}

TEST_P(Simd, SinCosInDouble) {
  expect_phasors<double>(*isa, 1e-14, 4e-15);
}

TEST_P(Simd, Exp2InFloat) {
  expect_envelopes<float>(*isa, 2e-7);
}

TEST_P(Simd, Exp2InDouble) {
  expect_envelopes<double>(*isa, 1e-15);
}

INSTANTIATE_TEST_SUITE_P(Isa, Simd, testing::ValuesIn(test::isa_names),
                         [](const auto& each) { return std::string(each.param); });

}  // namespace
}  // namespace skymodel::cpu
