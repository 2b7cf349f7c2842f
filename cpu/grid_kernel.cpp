// Built once for each instruction set: see cpu/simd/vector.hpp.

#include "cpu/simd/bundle_terms.hpp"
#include "cpu/simd/kernels.hpp"
#include "cpu/simd/pairs.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

template <int Numbers, typename Real>
using Weights = std::array<Vector<Real>, (Numbers + lanes<Real> - 1) / lanes<Real>>;

template <int Numbers, typename Real>
[[gnu::always_inline]] inline Weights<Numbers, Real> weights_at(const TapTable<Real>& table,
                                                                Real t) {
  Weights<Numbers, Real> weights = {};
  for (int power = table.terms; power-- > 0;) {
    for (std::size_t part = 0; part < weights.size(); ++part) {
      weights[part] = fma(weights[part], splat(t),
                          load(table.coefficients + power * tap_lanes + part * lanes<Real>));
    }
  }
  return weights;
}

template <int Width>
void spread_sky(const SkyRow& job) {
  alignas(64) std::array<double, 2 * stage_size> values;
  for (std::size_t source = 0; source < job.count; source += lanes<double>) {
    const Doubles amplitude = load(job.amplitudes + source);
    const auto [cos, sin] = phasor<double>(
        fraction(fma(splat(job.w), load(job.depth + source), load(job.turns + source))));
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

/// The hot loop: the sum over a cube of cells, for one visibility.
template <typename Real, int Width>
[[gnu::always_inline]] inline void interpolate(const LatticeWalk<Real>& walk, const Real* corner,
                                               const std::array<Real, 3>& t, Real* result) {
  const auto along_u = weights_at<2 * Width>(walk.taps[0], t[0]);
  const auto v_vectors = weights_at<Width>(walk.taps[1], t[1]);
  const auto w_vectors = weights_at<16>(walk.taps[2], t[2]);
  const auto* const along_v = reinterpret_cast<const Real*>(v_vectors.data());
  const auto* const along_w = reinterpret_cast<const Real*>(w_vectors.data());

  const int rows = Width == 8 ? Width : walk.taps[1].width;
  Weights<2 * Width, Real> total = {};
  for (int plane = 0; plane < walk.taps[2].width; ++plane, corner += walk.plane_size) {
    Weights<2 * Width, Real> sum = {};
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      for (std::size_t part = 0; part < sum.size(); ++part) {
        sum[part] = fma(splat(along_v[row]),
                        load(corner + row * walk.row_size + part * lanes<Real>), sum[part]);
      }
    }
    for (std::size_t part = 0; part < sum.size(); ++part) {
      total[part] = fma(splat(along_w[plane]), sum[part], total[part]);
    }
  }
  Vector<Real> sum = {};
  for (std::size_t part = 0; part < total.size(); ++part)
    sum = fma(total[part], along_u[part], sum);
  result[0] = result[1] = 0;
  add_pairs(result, sum);
}

template <typename Real, int Width>
void walk_lattice(const LatticeWalk<Real>& walk, Real* spectrum) {
  constexpr int size = lanes<Real>;
  const Triple strides = {2, static_cast<double>(walk.row_size),
                          static_cast<double>(walk.plane_size)};
  for (std::size_t first = 0; first < walk.channels; first += size, spectrum += 2 * size) {
    std::array<Wide<Real>, 3> remainders;
    Wide<Real> corners = {};
    Wide<Real> turns;
    for (std::size_t part = 0; part < turns.size(); ++part) {
      const Doubles per_metre = load(walk.per_metre + first + part * lanes<double>);
      turns[part] = fraction(per_metre * walk.centre_path);
      for (int axis = 0; axis < 3; ++axis) {
        const Doubles place = fma(splat(walk.slope[axis]), per_metre, splat(walk.start[axis]));
        remainders[axis][part] = fraction(place);
        corners[part] = fma(place - remainders[axis][part], splat(strides[axis]), corners[part]);
      }
    }
    const std::array t = {narrow(remainders[0]), narrow(remainders[1]), narrow(remainders[2])};
    const auto [cos, sin] = phasor<Real>(narrow(turns));
    for (std::size_t lane = 0; lane < size && first + lane < walk.channels; ++lane) {
      const auto corner =
          static_cast<std::ptrdiff_t>(corners[lane / lanes<double>][lane % lanes<double>]);
      std::array<Real, 2> value;
      interpolate<Real, Width>(walk, walk.cells + corner, {t[0][lane], t[1][lane], t[2][lane]},
                               value.data());
      const Real imag = walk.mirrored ? -value[1] : value[1];
      spectrum[2 * lane] = value[0] * cos[lane] - imag * sin[lane];
      spectrum[2 * lane + 1] = value[0] * sin[lane] + imag * cos[lane];
    }
  }
}

}  // namespace

void spread_sky_row(const SkyRow& job) {
  job.along_u.width <= 12 ? spread_sky<12>(job) : spread_sky<16>(job);
}

template <typename Real>
void degrid(const LatticeWalk<Real>& walk, Real* spectrum) {
  walk.taps[0].width <= 8 ? walk_lattice<Real, 8>(walk, spectrum)
                          : walk_lattice<Real, 16>(walk, spectrum);
}

template void degrid(const LatticeWalk<float>&, float*);
template void degrid(const LatticeWalk<double>&, double*);

}  // namespace skymodel::cpu::SKYMODEL_ISA
