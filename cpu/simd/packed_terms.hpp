#pragma once

#include "cpu/packed_sources.hpp"
#include "cpu/simd/math.hpp"

// What one row sees of one vector of sources. `first` is a multiple of the vector's lanes.

namespace skymodel::cpu::SKYMODEL_ISA {

/// Where a source's first item is, in an array that has `items` for each.
constexpr std::size_t place_of(std::size_t source, std::size_t items) {
  return source / pack_size * items * pack_size + source % pack_size;
}

inline Doubles dot(const Baseline& row, const double* vectors) {
  return fma(splat(row.u), load(vectors),
             fma(splat(row.v), load(vectors + pack_size), row.w * load(vectors + 2 * pack_size)));
}

/// Path differences, in metres.
template <typename Real>
[[gnu::always_inline]] inline Wide<Real> paths_of(const PackedView<Real>& sources,
                                                  const Baseline& row, std::size_t first) {
  const double* const directions = sources.directions + place_of(first, 3);
  Wide<Real> paths;
  for (std::size_t part = 0; part < paths.size(); ++part) {
    paths[part] = dot(row, directions + part * lanes<double>);
  }
  return paths;
}

/// The phasors at one frequency. Whole turns leave in double.
template <typename Real>
[[gnu::always_inline]] inline Phasor<Real> phasors_at(Wide<Real> paths, double per_metre) {
  for (Doubles& path : paths) path = fraction(path * per_metre);
  return phasor<Real>(narrow(paths));
}

/// Writes the amplitudes of sources [first, last) times their tapers, laid out as the amplitudes.
template <typename Real>
[[gnu::noinline]] void taper(const PackedView<Real>& sources, const Baseline& row,
                             std::size_t first, std::size_t last, Real* tapered) {
  for (std::size_t source = first; source < last; source += lanes<Real>) {
    Wide<Real> exponent = {};
    Wide<Real> sweep = {};
    const Wide<Real> paths = paths_of(sources, row, source);
    for (std::size_t part = 0; part < sweep.size(); ++part) {
      const std::size_t lane = source + part * lanes<double>;
      if (sources.ellipses != nullptr) {
        const Doubles along = dot(row, sources.ellipses + place_of(lane, 6));
        const Doubles across = dot(row, sources.ellipses + place_of(lane, 6) + 3 * pack_size);
        exponent[part] = -fma(along, along, across * across);
      }
      if (row.interval != 0) {
        const double* const to = sources.directions + place_of(lane, 3);
        sweep[part] = sources.earth.sweep(row.u, row.v, row.w, row.interval, load(to),
                                          load(to + pack_size), load(to + 2 * pack_size));
      }
    }

    double width = 0;
    Vector<Real> across_channel = splat<Real>(1);
    const Vector<Real> narrow_exponent = narrow(exponent);
    const Real* const from = sources.amplitudes + place_of(source, sources.layers);
    Real* const to = tapered + place_of(source - first, sources.layers);
    for (int node = 0; node < sources.rank; ++node) {
      const double per_metre = sources.nodes[node].per_metre;
      if (sources.nodes[node].width != width) {
        width = sources.nodes[node].width;
        Wide<Real> mean = paths;
        for (Doubles& each : mean) each = sinc(each * width);
        across_channel = narrow(mean);
      }
      Vector<Real> factor = across_channel;
      if (sources.ellipses != nullptr) {
        factor *= exp2<Real>(narrow_exponent * static_cast<Real>(per_metre * per_metre));
      }
      if (row.interval != 0) {
        Wide<Real> mean = sweep;
        for (Doubles& each : mean) each = sinc(each * per_metre);
        factor *= narrow(mean);
      }
      for (int layer = node; layer < sources.layers; layer += sources.rank) {
        store(to + layer * pack_size, load(from + layer * pack_size) * factor);
      }
    }
  }
}

/// The amplitudes of the packs from `first` on, as this row sees them.
template <typename Real>
const Real* amplitudes_of(const PackedView<Real>& sources, const Baseline& row, std::size_t first,
                          std::size_t last, Real* scratch) {
  if (sources.nodes == nullptr) return sources.amplitudes + first * sources.layers;
  taper(sources, row, first, last, scratch);
  return scratch;
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
