// Gaussians are sampled in double on a strip of rows at a time, so the sky is never held whole.

#include <algorithm>

#include "cpu/grid/sky_rows.hpp"

namespace skymodel::cpu {

SkyRows gaussian_rows(const GaussianSky& sky, const GridDesign& design, const Isa& isa) {
  const std::size_t columns = design.sky_side(0);
  const std::size_t all_rows = design.sky_side(1);
  const std::size_t row_size = 2 * padded_row(columns);
  std::array corrections = sky.corrections;
  for (std::vector<double>& each : corrections) each.resize(each.size() + pack_size);

  const auto give = [=, strips = sky.tiles(columns, strip_height), &sky](
                        int layer, double w, IndexRange rows, double* scratch,
                        const SkyRows::Take& take) {
    const auto index_of = [](std::size_t it) { return static_cast<std::ptrdiff_t>(it); };
    // Whole strips, so that no cell's value depends on the range.
    for (std::size_t first = rows.first / strip_height * strip_height; first < rows.end();
         first += strip_height) {
      const std::size_t count = std::min(strip_height, all_rows - first);
      std::fill_n(scratch, count * row_size, 0);
      const std::size_t strip = first / strip_height;
      const std::span own(strips.members.begin() + strips.starts[strip],
                          strips.members.begin() + strips.starts[strip + 1]);
      for (std::size_t place = 0; place < own.size(); ++place) {
        const std::uint32_t ahead = own[std::min(place + 4, own.size() - 1)];
        __builtin_prefetch(&sky.sources[ahead].x);
        __builtin_prefetch(&sky.sources[ahead].row_step);
        __builtin_prefetch(&sky.amplitudes[layer][ahead]);
        const std::uint32_t index = own[place];
        isa.table->spread_gaussian({sky.sources[index], sky.amplitudes[layer][index], w, sky.cutoff,
                                    index_of(first), index_of(count), index_of(columns),
                                    corrections[0].data(), corrections[1].data(), scratch,
                                    index_of(row_size)});
      }
      for (std::size_t row = std::max(first, rows.first); row < std::min(first + count, rows.end());
           ++row) {
        take(row,
             reinterpret_cast<const std::complex<double>*>(scratch + (row - first) * row_size));
      }
    }
  };
  return {strip_height * row_size, give,
          [&sky](int layer) { return all_zero(sky.amplitudes[layer]); }};
}

}  // namespace skymodel::cpu
