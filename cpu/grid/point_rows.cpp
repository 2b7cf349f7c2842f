// Points are sorted by the first row that they reach, and spread in double on to a ring of rows.
// So the spread sky is never held whole, and what is added to stays in the cache.

#include <algorithm>

#include "cpu/grid/sky_rows.hpp"

namespace skymodel::cpu {
namespace {

class PointRows : public SkyRows {
 public:
  PointRows(const PointSky& sky, const GridDesign& design, const Isa& isa)
      : isa_(isa),
        width_(design.sky_kernel.value().width()),
        ring_row_((2 * design.sky_side(0) / pack_size + 3) * pack_size),
        u_taps_(width_, design.sky_kernel.value().coefficients(), 2),
        v_taps_(width_, design.sky_kernel.value().coefficients(), 1),
        sky_(sky) {}

  bool is_zero(int layer) const override {
    return std::ranges::all_of(sky_.amplitudes[layer], [](double each) { return each == 0; });
  }

  std::size_t scratch_size() const override { return width_ * ring_row_; }

  void give(int layer, double w, std::size_t first, std::size_t last, double* scratch,
            const Take& take) const override {
    std::fill_n(scratch, scratch_size(), 0);
    std::array<double*, tap_lanes> ring = {};
    for (int tap = 0; tap < width_; ++tap) ring[tap] = scratch + tap * ring_row_;
    for (std::size_t row = first - std::min<std::size_t>(first, width_ - 1); row < last; ++row) {
      for (std::size_t at = sky_.row_starts[row]; at < sky_.row_starts[row + 1]; at += stage_size) {
        isa_.table->spread_sky_row({std::min(stage_size, sky_.row_starts[row + 1] - at),
                                    &sky_.amplitudes[layer][at], &sky_.depth[at], w,
                                    &sky_.across[at], &sky_.down[at], u_taps_.table(),
                                    v_taps_.table(), ring.data()});
      }
      if (row >= first) take(row, reinterpret_cast<const std::complex<double>*>(ring[0]));
      std::fill_n(ring[0], ring_row_, 0);
      std::rotate(ring.begin(), ring.begin() + 1, ring.begin() + width_);
    }
  }

 private:
  Isa isa_;
  int width_;
  std::size_t ring_row_;
  Taps<double> u_taps_;
  Taps<double> v_taps_;
  const PointSky& sky_;
};

}  // namespace

std::unique_ptr<SkyRows> point_rows(const PointSky& sky, const GridDesign& design, const Isa& isa) {
  return std::make_unique<PointRows>(sky, design, isa);
}

}  // namespace skymodel::cpu
