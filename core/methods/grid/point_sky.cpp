#include "core/methods/grid/point_sky.hpp"

#include <algorithm>
#include <numeric>

namespace skymodel {
namespace {

/// `place_of(member, axis)` is in cells of the sky's grid.
template <typename PlaceOf>
RowOrder sorted_by_row(std::size_t count, std::size_t sky_rows, bool along_rows, int threads,
                       PlaceOf place_of) {
  std::vector<std::uint32_t> rows(count);
#pragma omp parallel for num_threads(threads)
  for (std::size_t member = 0; member < count; ++member) {
    rows[member] = static_cast<std::uint32_t>(std::lround(place_of(member, 1)));
  }
  std::vector<std::uint32_t> starts(sky_rows + 1);
  for (const std::uint32_t row : rows) starts[row + 1] += 1;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  // Each row is filled in this order.
  std::vector<std::pair<double, std::uint32_t>> along(along_rows ? count : 0);
  for (std::uint32_t member = 0; member < along.size(); ++member) {
    along[member] = {place_of(member, 0), member};
  }
  std::ranges::sort(along);
  RowOrder order = {starts, std::vector<std::uint32_t>(count)};
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t member = along_rows ? along[index].second : index;
    order.places[member] = starts[rows[member]]++;
  }
  return order;
}

}  // namespace

PointSky::PointSky(const Sources& sources, const Part& part, bool along_rows, std::size_t padding,
                   int threads)
    : envelope(sources.sources[part.expansion.members.front()].ellipse) {
  const GridDesign& design = part.grid.value().design;
  const Expansion untapered = part.expansion.untapered(sources);
  const std::size_t count = untapered.members.size();
  const auto offset_of = [&](std::size_t member) {
    return design.reach.box.offset_of(sources.sources[untapered.members[member]].direction);
  };
  const RowOrder& order = *part.orders->for_grid.get([&] {
    return std::make_unique<RowOrder>(sorted_by_row(
        count, design.sky_side(1), along_rows, threads, [&](std::size_t member, int axis) {
          return design.sky_place(axis, offset_of(member)[axis]);
        }));
  });
  row_starts = order.row_starts;

  const LayerFluxes fluxes(sources, untapered);
  layering = untapered.layering(sources, fluxes);
  for (auto* each : {&across, &down, &depth}) each->resize(count + padding);
  amplitudes.resize(fluxes.totals.size(), across);
  const std::array corrections = {design.sky_correction(0), design.sky_correction(1),
                                  design.sky_correction(2)};
#pragma omp parallel for num_threads(threads)
  for (std::size_t member = 0; member < count; ++member) {
    const auto [x, y, z] = offset_of(member);
    const std::size_t place = order.places[member];
    const double row = design.sky_place(1, y);
    across[place] = design.sky_place(0, x);
    down[place] = row - std::round(row);
    depth[place] = z;
    const double correction = corrections[0](x) * corrections[1](y) * corrections[2](z);
    for (std::size_t layer = 0; layer < amplitudes.size(); ++layer) {
      amplitudes[layer][place] = correction * fluxes.at(layer, member);
    }
  }
}

}  // namespace skymodel
