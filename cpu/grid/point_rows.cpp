// Points are sorted by the first row that they reach, and spread in double on to a ring of rows.
// So the spread sky is never held whole, and what is added to stays in the cache.

#include <algorithm>

#include "cpu/grid/sky_rows.hpp"

namespace skymodel::cpu {

SkyRows point_rows(const PointSky& sky, const GridDesign& design, const Isa& isa) {
  const SpreadingKernel& kernel = design.sky_kernel.value();
  const int width = kernel.width();
  const std::size_t ring_row = (2 * design.sky_side(0) / pack_size + 3) * pack_size;
  const Taps<double> u_taps(width, kernel.coefficients(), 2);
  const Taps<double> v_taps(width, kernel.coefficients(), 1);

  const auto give = [=, &sky](int layer, double w, IndexRange rows, double* scratch,
                              const SkyRows::Take& take) {
    std::fill_n(scratch, width * ring_row, 0);
    std::array<double*, tap_lanes> ring = {};
    for (int tap = 0; tap < width; ++tap) ring[tap] = scratch + tap * ring_row;
    const std::size_t above = std::min<std::size_t>(rows.first, width - 1);
    for (std::size_t row = rows.first - above; row < rows.end(); ++row) {
      for (std::size_t at = sky.row_starts[row]; at < sky.row_starts[row + 1]; at += stage_size) {
        isa.table->spread_sky_row({std::min(stage_size, sky.row_starts[row + 1] - at),
                                   &sky.amplitudes[layer][at], &sky.depth[at], w, &sky.across[at],
                                   &sky.down[at], u_taps.table(), v_taps.table(), ring.data()});
      }
      if (row >= rows.first) take(row, reinterpret_cast<const std::complex<double>*>(ring[0]));
      std::fill_n(ring[0], ring_row, 0);
      std::rotate(ring.begin(), ring.begin() + 1, ring.begin() + width);
    }
  };
  return {width * ring_row, give, [&sky](int layer) { return all_zero(sky.amplitudes[layer]); }};
}

}  // namespace skymodel::cpu
