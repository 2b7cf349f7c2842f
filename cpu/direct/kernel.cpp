// Built once for each instruction set: see cpu/simd/vector.hpp.

#include "cpu/direct/kernel.hpp"

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/math.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

/// What a batch looks like from one vector of rows, at one wavelength per metre.
template <typename Real>
struct Projection {
  std::array<Wide<Real>, batch_size> turns;
  std::array<Wide<Real>, batch_size> radius_squared;  ///< See Ellipse.
  std::array<Wide<Real>, batch_size> sweep;           ///< See EarthRotation.
  // Only for a shapelet.
  std::array<Wide<Real>, batch_size> along;
  std::array<Wide<Real>, batch_size> across;
};

template <typename Real>
void project(const double* uvw, const EarthRotation& earth, const Batch& batch,
             const Source* sources, Projection<Real>& projection) {
  for (std::size_t part = 0; part < std::tuple_size_v<Wide<Real>>; ++part) {
    const Doubles u = load(uvw + part * lanes<double>);
    const Doubles v = load(uvw + part * lanes<double> + strip_rows);
    const Doubles w = load(uvw + part * lanes<double> + 2 * strip_rows);
    const Doubles interval = load(uvw + part * lanes<double> + 3 * strip_rows);
    const auto dot = [&](double x, double y, double z) {
      return fma(u, splat(x), fma(v, splat(y), w * z));
    };
    for (int index = 0; index < batch.count; ++index) {
      const auto& [direction, ellipse] = sources[index];
      projection.turns[index][part] = dot(direction.l, direction.m, direction.n_minus_1);
      if (batch.taper == Taper::none) continue;
      const Doubles along = dot(ellipse.major[0], ellipse.major[1], ellipse.major[2]);
      const Doubles across = dot(ellipse.minor[0], ellipse.minor[1], ellipse.minor[2]);
      projection.radius_squared[index][part] = fma(along, along, across * across);
      if (batch.taper == Taper::general) {
        projection.sweep[index][part] =
            earth.sweep(u, v, w, interval, direction.l, direction.m, direction.n_minus_1);
        projection.along[index][part] = along;
        projection.across[index][part] = across;
      }
    }
  }
}

/// The first `count` of shapelet_profile()'s functions.
void hermite_functions(Doubles t, int count, Doubles* values) {
  // Here every order has fallen below 1e-30, and none has yet left the range of a double.
  const Doubles furthest = splat(21.0);
  t = t > furthest ? furthest : t < -furthest ? -furthest : t;
  Doubles value = exp2<double, -400>(t * t * (-0.5 * std::numbers::log2e));
  Doubles before = splat(0.0);
  for (int n = 0; n < count; ++n) {
    values[n] = value;
    value = fma(t, value, before * (-0.5 * n));
    before = values[n];
  }
}

/// shapelet_profile(), with each function computed once. Every other entry of a row is zero.
Doubles shapelet_profiles(const double* table, Doubles along, Doubles across) {
  std::array<Doubles, limits::shapelet_order + 1> outer;
  std::array<Doubles, limits::shapelet_order + 1> inner;
  const auto rows = static_cast<int>(*table++);
  hermite_functions(along, rows, outer.data());
  hermite_functions(across, static_cast<int>(*table++), inner.data());
  Doubles sum = splat(0.0);
  for (int n1 = 0; n1 < rows; ++n1) {
    const auto length = static_cast<int>(*table++);
    Doubles row = splat(0.0);
    for (int n2 = length - 1; n2 >= 0; n2 -= 2) row = fma(splat(table[n2]), inner[n2], row);
    sum = fma(row, outer[n1], sum);
    table += length;
  }
  return sum;
}

/// In double, so that only the last rounding, which the batch's shift varies, is a float's.
template <typename Real>
[[gnu::noinline]] void general_tapers(const Projection<Real>& projection, const Batch& batch,
                                      const Channel& channel, const Tile& tile,
                                      Vector<Real>* tapers) {
  const bool turning = tile.earth.turning();
  const Doubles dither = exp2<double>(splat(-batch.shift));
  for (int index = 0; index < batch.count; ++index) {
    Wide<Real> wide;
    for (std::size_t part = 0; part < wide.size(); ++part) {
      Doubles taper =
          projection.radius_squared[index][part] * channel.per_metre * channel.per_metre;
      if (batch.shape == ShapeKind::point) {
        taper = splat(1.0);
      } else if (batch.shape == ShapeKind::gaussian) {
        taper = exp2<double>(-taper);
      } else if (batch.shape == ShapeKind::shapelet) {
        taper = shapelet_profiles(tile.shapelets + batch.shapelet,
                                  projection.along[index][part] * channel.per_metre,
                                  projection.across[index][part] * channel.per_metre);
      } else {
        round_profiles(batch.shape, reinterpret_cast<double*>(&taper), lanes<double>);
      }
      if (channel.width != 0) taper *= sinc(projection.turns[index][part] * channel.width);
      if (turning) taper *= sinc(projection.sweep[index][part] * channel.per_metre);
      wide[part] = taper * dither;
    }
    tapers[index] = narrow(wide);
  }
}

/// Undoes the batch's dither and adds its sum to the running one, in double.
template <typename Real>
void deposit(const Phasor<Real>& sum, const Batch& batch, double* running) {
  const Wide<Real> real = widen(sum.cos);
  const Wide<Real> imag = widen(sum.sin);
  const Doubles undo_real = splat(batch.undo_real);
  const Doubles undo_imag = splat(batch.undo_imag);
  for (std::size_t part = 0; part < real.size(); ++part, running += lanes<double>) {
    double* const running_imag = running + strip_rows;
    store(running, fma(real[part], undo_real, fma(-imag[part], undo_imag, load(running))));
    store(running_imag, fma(real[part], undo_imag, fma(imag[part], undo_real, load(running_imag))));
  }
}

template <typename Real, bool Tapered, int Planes>
void sum_channel(const Projection<Real>& projection, const Batch& batch, const Channel& channel,
                 const Tile& tile, const Real* fluxes, double* running) {
  const Doubles scale = splat(channel.per_metre);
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
  if (Tapered && batch.taper == Taper::general) {
    general_tapers(projection, batch, channel, tile, envelope.data());
  } else if (Tapered) {
    for (int index = 0; index < count; ++index) {
      Wide<Real> wide;
      for (std::size_t part = 0; part < wide.size(); ++part) {
        wide[part] = fma(projection.radius_squared[index][part], -scale * scale, -shift);
      }
      envelope[index] = exp2<Real>(narrow(wide));
    }
  }

  std::array<Phasor<Real>, Planes> sums = {};
  for (int index = 0; index < count; ++index) {
    const Phasor<Real> term = phasor<Real>(turns[index]);
    for (int plane = 0; plane < Planes; ++plane) {
      Vector<Real> flux = splat(fluxes[index * Planes + plane]);
      if constexpr (Tapered) flux *= envelope[index];
      sums[plane].cos = fma(flux, term.cos, sums[plane].cos);
      sums[plane].sin = fma(flux, term.sin, sums[plane].sin);
    }
  }
  for (int plane = 0; plane < Planes; ++plane) {
    deposit(sums[plane], batch, running + 2 * strip_rows * plane);
  }
}

template <typename Real, bool Tapered, int Planes>
void sum_tile(const Tile& tile, const Batch& batch, const Source* sources, Fluxes<Real> fluxes) {
  constexpr std::size_t sums_per_channel = 2 * strip_rows * Planes;
  Projection<Real> projection;
  for (std::size_t strip = 0; strip < tile.strips; ++strip) {
    for (std::size_t row = 0; row < strip_rows; row += lanes<Real>) {
      project(tile.uvw + strip * row_values * strip_rows + row, tile.earth, batch, sources,
              projection);
      double* running = tile.sums + strip * tile.channel_count * sums_per_channel + row;
      for (std::size_t channel = 0; channel < tile.channel_count; ++channel) {
        sum_channel<Real, Tapered, Planes>(projection, batch, tile.channels[channel], tile,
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
  if (batch.taper == Taper::none)
    return sum_tile<Real, false, Planes>(tile, batch, sources, fluxes);
  sum_tile<Real, true, Planes>(tile, batch, sources, fluxes);
}

}  // namespace

template <typename Real>
void direct(const Tile& tile, const Batch& batch, const Source* sources, Fluxes<Real> fluxes) {
  dispatch(tile, batch, sources, fluxes);
}

template void direct(const Tile&, const Batch&, const Source*, Fluxes<float>);
template void direct(const Tile&, const Batch&, const Source*, Fluxes<double>);

}  // namespace skymodel::cpu::SKYMODEL_ISA
