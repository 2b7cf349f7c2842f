#pragma once

#include "core/methods/engine.hpp"
#include "core/sky/polarisation.hpp"

namespace skymodel {

/// How a row's sums become its correlations: V_pq = J_p B J_q^H, where B is made of the Stokes
/// planes. A Jones term that is the same for every source, as feeds and gains are, acts here.
/// cpu/correlations.cpp and cuda/correlations.cu apply it, each with pointers to its own memory.
struct CorrelationStage {
  explicit CorrelationStage(const StokesPlanes& planes)
      : plane_count(planes.count),
        stokes(planes.stokes),
        mixes(planes.mixes.data()),
        antennas(static_cast<int>(planes.feeds.size())),
        feeds(planes.feeds.data()) {}

  SKYMODEL_HOST_DEVICE bool knows_antennas_of(const Baseline& row) const {
    return antennas == 0 || (row.antenna1 >= 0 && row.antenna1 < antennas && row.antenna2 >= 0 &&
                             row.antenna2 < antennas);
  }

  /// The correlation's weight for each Stokes plane.
  SKYMODEL_HOST_DEVICE Mix::Weights weights(std::size_t correlation, const Baseline& row) const {
    const Mix& mix = mixes[correlation];
    if (antennas == 0 || mix.first_feed < 0) return mix.weights;
    const FeedResponse& p = feeds[row.antenna1][mix.first_feed];
    const FeedResponse& q = feeds[row.antenna2][mix.second_feed];
    const auto correlate = [&](Complex<double> a, Complex<double> b) {
      return Complex<double>{mix.scale * (a.real * b.real + a.imag * b.imag),
                             mix.scale * (a.imag * b.real - a.real * b.imag)};
    };
    const Complex<double> nn = correlate(p.north, q.north);
    const Complex<double> ee = correlate(p.east, q.east);
    const Complex<double> ne = correlate(p.north, q.east);
    const Complex<double> en = correlate(p.east, q.north);
    const Stokes real = {nn.real + ee.real, nn.real - ee.real, ne.real + en.real,
                         en.imag - ne.imag};
    const Stokes imag = {nn.imag + ee.imag, nn.imag - ee.imag, ne.imag + en.imag,
                         ne.real - en.real};
    // A feed with itself must be exactly real, which fused multiply-adds would spoil.
    Mix::Weights result = {};
    for (int plane = 0; plane < max_planes; ++plane) {
      result[plane] = {value_of(real, stokes[plane]), &p == &q ? 0 : value_of(imag, stokes[plane])};
    }
    return result;
  }

  int plane_count;
  std::array<StokesParameter, max_planes> stokes;
  const Mix* mixes;
  int antennas;  ///< Zero if all the feeds are at their nominal angles.
  const FeedResponses* feeds;
};

}  // namespace skymodel
