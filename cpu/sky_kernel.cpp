// Built once for each instruction set: see cpu/simd/vector.hpp.

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/math.hpp"
#include "cpu/simd/pairs.hpp"
#include "cpu/simd/taps.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

template <int Width>
void spread_sky(const SkyRow& job) {
  alignas(64) std::array<double, 2 * stage_size> values;
  for (std::size_t source = 0; source < job.count; source += lanes<double>) {
    const Doubles amplitude = load(job.amplitudes + source);
    const auto [cos, sin] = phasor<double>(fraction(job.w * load(job.depth + source)));
    store_pairs(&values[2 * source], amplitude * cos, amplitude * sin);
  }
  for (std::size_t source = 0; source < job.count; ++source) {
    const double t = fraction(splat(job.across[source]))[0];
    const auto first = static_cast<std::ptrdiff_t>(job.across[source] - t);
    auto across = weights_at<2 * Width>(job.along_u, t);
    const auto down = weights_at<Width>(job.along_v, job.down[source]);
    for (Doubles& part : across) part *= splat_pair(&values[2 * source]);
    for (int tap = 0; tap < job.along_v.width; ++tap) {
      const Doubles weight = splat(down[tap / lanes<double>][tap % lanes<double>]);
      double* cell = job.rows[tap] + 2 * first;
      for (const Doubles& part : across) {
        store(cell, fma(weight, part, load(cell)));
        cell += lanes<double>;
      }
    }
  }
}

}  // namespace

void spread_sky_row(const SkyRow& job) {
  with_width(job.along_u.width, [&](auto width) { spread_sky<width>(job); });
}

void turn_pixels(const PixelRow& row, double* values) {
  const Doubles one = splat(1.0);
  Doubles x = {};
  for (int lane = 0; lane < lanes<double>; ++lane) x[lane] = lane;
  for (std::size_t first = 0; first < row.count; first += lanes<double>, x += lanes<double>) {
    const Doubles l = fma(x, splat(row.step_l), splat(row.l));
    const Doubles m = fma(x, splat(row.step_m), splat(row.m));
    Doubles square = l * l + m * m;
    square = square < one ? square : one;
    const Doubles depth = row.tangent.height_of(l, m, -square / (1 + sqrt(1 - square)));

    const Doubles place = depth * row.depth_scale;
    const Doubles argument = fma(place + place, place, -one);
    Doubles correction = {};
    for (int power = row.depth_terms; power-- > 0;) {
      correction = fma(correction, argument, splat(row.depth_powers[power]));
    }
    const Doubles amplitude = correction * load(row.amplitudes + first);
    const auto [cos, sin] = phasor<double>(fraction(depth * row.w));
    store_pairs(values + 2 * first, amplitude * cos, amplitude * sin);
  }
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
