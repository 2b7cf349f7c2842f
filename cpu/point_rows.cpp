// Points are sorted by the first row that they reach, and spread in double on to a ring of rows.
// So the spread sky is never held whole, and what is added to stays in the cache.

#include <algorithm>
#include <numeric>

#include "cpu/sky_rows.hpp"
#include "cpu/tap_tables.hpp"

namespace skymodel::cpu {
namespace {

Taps<double> taps_of(const SpreadingKernel& kernel, int copies) {
  return {kernel.width(), kernel.terms(), copies,
          [&](int tap, int power) { return kernel.coefficient(tap, power); }};
}

class PointRows : public SkyRows {
 public:
  PointRows(const Sources& sources, const Expansion& expansion, const GridDesign& design,
            const Cores& cores)
      : isa_(cores.isa),
        width_(design.sky_kernel.value().width()),
        ring_row_((2 * design.sky_side(0) / bundle_size + 3) * bundle_size),
        u_taps_(taps_of(design.sky_kernel.value(), 2)),
        v_taps_(taps_of(design.sky_kernel.value(), 1)),
        row_starts_(design.sky_side(1) + 1) {
    const std::size_t count = expansion.members.size();
    const auto offset_of = [&](std::size_t index) {
      return design.reach.box.offset_of(sources.sources[expansion.members[index]].direction);
    };
    std::vector<std::uint32_t> rows(count);
#pragma omp parallel for num_threads(cores.threads)
    for (std::size_t index = 0; index < count; ++index) {
      rows[index] =
          static_cast<std::uint32_t>(std::lround(design.sky_place(1, offset_of(index)[1])));
    }
    for (const std::uint32_t row : rows) row_starts_[row + 1] += 1;
    std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
    std::vector<std::uint32_t> places(count);
    std::vector<std::uint32_t> next = row_starts_;
    std::ranges::transform(rows, places.begin(), [&](std::uint32_t row) { return next[row]++; });

    for (auto* each : {&across_, &down_, &depth_}) each->resize(count + bundle_size);
    amplitudes_.resize(expansion.nodes.size() * sources.planes.count, across_);
    const std::array corrections = {design.sky_correction(0), design.sky_correction(1),
                                    design.sky_correction(2)};
#pragma omp parallel for num_threads(cores.threads)
    for (std::size_t index = 0; index < count; ++index) {
      const auto [x, y, z] = offset_of(index);
      const std::size_t place = places[index];
      across_[place] = design.sky_place(0, x);
      down_[place] = design.sky_place(1, y) - rows[index];
      depth_[place] = z;
      const double correction = corrections[0](x) * corrections[1](y) * corrections[2](z);
      expansion.visit_fluxes(sources, expansion.members[index], [&](int layer, double flux) {
        amplitudes_[layer][place] = correction * flux;
      });
    }
  }

  bool dark(int layer) const override {
    return std::ranges::all_of(amplitudes_[layer], [](double each) { return each == 0; });
  }

  std::size_t scratch_size() const override {
    return width_ * ring_row_;
  }

  void give(int layer, double w, std::size_t first, std::size_t last, double* scratch,
            const Take& take) const override {
    std::fill_n(scratch, scratch_size(), 0);
    std::array<double*, tap_lanes> ring = {};
    for (int tap = 0; tap < width_; ++tap) ring[tap] = scratch + tap * ring_row_;
    for (std::size_t row = first - std::min<std::size_t>(first, width_ - 1); row < last; ++row) {
      for (std::size_t at = row_starts_[row]; at < row_starts_[row + 1]; at += stage_size) {
        isa_.table->spread_sky_row({std::min(stage_size, row_starts_[row + 1] - at),
                                    &amplitudes_[layer][at], &depth_[at], w, &across_[at],
                                    &down_[at], u_taps_.table(), v_taps_.table(), ring.data()});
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
  std::vector<std::uint32_t> row_starts_;
  std::vector<double> across_, down_, depth_;
  std::vector<std::vector<double>> amplitudes_;  ///< [layer][source]
};

}  // namespace

std::unique_ptr<SkyRows> point_rows(const Sources& sources, const Expansion& expansion,
                                    const GridDesign& design, const Cores& cores) {
  return std::make_unique<PointRows>(sources, expansion, design, cores);
}

}  // namespace skymodel::cpu
