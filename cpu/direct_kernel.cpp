// Built once for each instruction set: see cpu/simd/vector.hpp.

#include "cpu/direct_kernel.hpp"

#include "cpu/isa.hpp"
#include "cpu/simd/math.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

constexpr std::size_t half = lanes<double>;

/// What a batch looks like from one vector of rows, at one wavelength per metre.
template <typename Real>
struct Projection {
  std::array<Wide<Real>, batch_size> turns;
  std::array<Wide<Real>, batch_size> exponent;
};

template <typename Real, ShapeKind Shape>
void project(const double* uvw, const Source* sources, int count, Projection<Real>& projection) {
  for (std::size_t part = 0; part < std::tuple_size_v<Wide<Real>>; ++part) {
    const Doubles u = load(uvw + part * half);
    const Doubles v = load(uvw + part * half + strip_rows);
    const Doubles w = load(uvw + part * half + 2 * strip_rows);
    for (int index = 0; index < count; ++index) {
      const auto& [direction, ellipse] = sources[index];
      projection.turns[index][part] =
          fma(u, splat(direction.l), fma(v, splat(direction.m), w * direction.n_minus_1));
      if constexpr (Shape == ShapeKind::gaussian) {
        const Doubles along = fma(u, splat(ellipse.major_u), v * ellipse.major_v);
        const Doubles across = fma(u, splat(ellipse.minor_u), v * ellipse.minor_v);
        projection.exponent[index][part] = -fma(along, along, across * across);
      }
    }
  }
}

/// Undoes the batch's dither and adds its sum to the running one, in double.
template <typename Real>
void deposit(const Phasor<Real>& sum, const Batch& batch, double* running) {
  const Wide<Real> real = widen(sum.cos);
  const Wide<Real> imag = widen(sum.sin);
  const Doubles undo_real = splat(batch.undo_real);
  const Doubles undo_imag = splat(batch.undo_imag);
  for (std::size_t part = 0; part < real.size(); ++part, running += half) {
    double* const running_imag = running + strip_rows;
    store(running, fma(real[part], undo_real, fma(-imag[part], undo_imag, load(running))));
    store(running_imag, fma(real[part], undo_imag, fma(imag[part], undo_real, load(running_imag))));
  }
}

template <typename Real, ShapeKind Shape, int Planes>
void sum_channel(const Projection<Real>& projection, const Batch& batch, double per_metre,
                 const Real* fluxes, double* running) {
  const Doubles scale = splat(per_metre);
  const Doubles shift = splat(batch.shift);
  const int count = batch.count;

  // Whole turns leave in double. A loop of its own keeps the dependency chains short enough for
  // the processor to overlap several sources.
  std::array<Vector<Real>, batch_size> turns;
  std::array<Vector<Real>, batch_size> envelope;
  for (int index = 0; index < count; ++index) {
    Wide<Real> wide;
    for (std::size_t part = 0; part < wide.size(); ++part) {
      wide[part] = fraction(fma(projection.turns[index][part], scale, shift));
    }
    turns[index] = narrow(wide);
  }
  if constexpr (Shape == ShapeKind::gaussian) {
    for (int index = 0; index < count; ++index) {
      Wide<Real> wide;
      for (std::size_t part = 0; part < wide.size(); ++part) {
        wide[part] = fma(projection.exponent[index][part], scale * scale, -shift);
      }
      envelope[index] = exp2<Real>(narrow(wide));
    }
  }

  std::array<Phasor<Real>, Planes> sums = {};
  for (int index = 0; index < count; ++index) {
    const Phasor<Real> term = phasor<Real>(turns[index]);
    for (int plane = 0; plane < Planes; ++plane) {
      Vector<Real> flux = splat(fluxes[index * Planes + plane]);
      if constexpr (Shape == ShapeKind::gaussian) flux *= envelope[index];
      sums[plane].cos = fma(flux, term.cos, sums[plane].cos);
      sums[plane].sin = fma(flux, term.sin, sums[plane].sin);
    }
  }
  for (int plane = 0; plane < Planes; ++plane) {
    deposit(sums[plane], batch, running + 2 * strip_rows * plane);
  }
}

template <typename Real, ShapeKind Shape, int Planes>
void sum_tile(const Tile& tile, const Batch& batch, const Source* sources, Fluxes<Real> fluxes) {
  constexpr std::size_t sums_per_channel = 2 * strip_rows * Planes;
  Projection<Real> projection;
  for (std::size_t strip = 0; strip < tile.strips; ++strip) {
    for (std::size_t row = 0; row < strip_rows; row += lanes<Real>) {
      project<Real, Shape>(tile.uvw + strip * 3 * strip_rows + row, sources, batch.count,
                           projection);
      double* running = tile.sums + strip * tile.channel_count * sums_per_channel + row;
      for (std::size_t channel = 0; channel < tile.channel_count; ++channel) {
        sum_channel<Real, Shape, Planes>(projection, batch, tile.channels[channel].per_metre,
                                         fluxes.values + channel * fluxes.channel_stride,
                                         running + channel * sums_per_channel);
      }
    }
  }
}

template <typename Real, int Planes = max_planes>
void dispatch(const Tile& tile, const Batch& batch, const Source* sources, Fluxes<Real> fluxes) {
  if constexpr (Planes > 1) {
    if (tile.planes < Planes) return dispatch<Real, Planes - 1>(tile, batch, sources, fluxes);
  }
  switch (batch.shape) {
    case ShapeKind::point:
      return sum_tile<Real, ShapeKind::point, Planes>(tile, batch, sources, fluxes);
    default:
      return sum_tile<Real, ShapeKind::gaussian, Planes>(tile, batch, sources, fluxes);
  }
}

}  // namespace

const DirectKernels direct_kernels = {dispatch<float>, dispatch<double>};

}  // namespace skymodel::cpu::SKYMODEL_ISA
