#include "core/methods/point_sky.hpp"

#include <algorithm>
#include <numeric>

namespace skymodel {

PointSky::PointSky(const Sources& sources, const Expansion& expansion, const GridDesign& design,
                   std::size_t padding, int threads)
    : row_starts(design.sky_side(1) + 1) {
  const std::size_t count = expansion.members.size();
  const auto offset_of = [&](std::size_t index) {
    return design.reach.box.offset_of(sources.sources[expansion.members[index]].direction);
  };
  std::vector<std::uint32_t> rows(count);
#pragma omp parallel for num_threads(threads)
  for (std::size_t index = 0; index < count; ++index) {
    rows[index] = static_cast<std::uint32_t>(std::lround(design.sky_place(1, offset_of(index)[1])));
  }
  for (const std::uint32_t row : rows) row_starts[row + 1] += 1;
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  std::vector<std::uint32_t> places(count);
  std::vector<std::uint32_t> next = row_starts;
  std::ranges::transform(rows, places.begin(), [&](std::uint32_t row) { return next[row]++; });

  for (auto* each : {&across, &down, &depth}) each->resize(count + padding);
  amplitudes.resize(expansion.nodes.size() * sources.planes.count, across);
  const std::array corrections = {design.sky_correction(0), design.sky_correction(1),
                                  design.sky_correction(2)};
#pragma omp parallel for num_threads(threads)
  for (std::size_t index = 0; index < count; ++index) {
    const auto [x, y, z] = offset_of(index);
    const std::size_t place = places[index];
    across[place] = design.sky_place(0, x);
    down[place] = design.sky_place(1, y) - rows[index];
    depth[place] = z;
    const double correction = corrections[0](x) * corrections[1](y) * corrections[2](z);
    expansion.visit_fluxes(sources, expansion.members[index], [&](int layer, double flux) {
      amplitudes[layer][place] = correction * flux;
    });
  }
}

void PointSky::sort_rows() {
  std::vector<std::uint32_t> order(row_starts.back());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t row = 0; row + 1 < row_starts.size(); ++row) {
    std::sort(order.begin() + row_starts[row], order.begin() + row_starts[row + 1],
              [&](std::uint32_t a, std::uint32_t b) { return across[a] < across[b]; });
  }
  const auto reorder = [&](std::vector<double>& values) {
    const std::vector<double> before = values;
    std::ranges::transform(order, values.begin(), [&](std::uint32_t at) { return before[at]; });
  };
  for (auto* each : {&across, &down, &depth}) reorder(*each);
  std::ranges::for_each(amplitudes, reorder);
}

}  // namespace skymodel
