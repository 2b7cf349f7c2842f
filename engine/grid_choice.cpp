#include "engine/grid_choice.hpp"

#include <algorithm>
#include <numbers>

#include "engine/costs.hpp"

namespace skymodel {

std::optional<GridChoice> choose_grid(const Sources& sources, const Expansion& group,
                                      const Allowance& allowance, bool in_float,
                                      double other_seconds_per_row, const Options& options,
                                      std::size_t memory) {
  const SkyBox box(sources, group.members);
  std::vector<Triple> rows;
  for (const auto& [u, v, w] : options.typical_uvw) {
    if (Baseline{u, v, w}.usable()) rows.push_back(box.sheared({u, v, w}));
  }
  std::ranges::sort(rows, {}, [](const Triple& row) {
    return row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
  });
  double highest = 0;
  for (const Channel& channel :
       std::span(sources.channels).subspan(group.run.first, group.run.count)) {
    highest = std::max(highest, channel.per_metre);
  }
  const auto cell_bytes =
      static_cast<double>((in_float ? 8 : 16) * group.rank() * sources.planes.count);
  const double most_cells = static_cast<double>(memory) / cell_bytes;

  // Designing is slow, so the splits are compared by their rough sizes.
  struct Split {
    Triple reach;
    double share;
    double seconds;
  };
  std::vector<Split> splits;
  constexpr std::size_t steps = 40;
  Triple reach = {};
  for (std::size_t step = 1, next = 0; step <= steps; ++step) {
    // The margin is for rows that the sample missed.
    for (; next < rows.size() * step / steps; ++next) {
      for (int axis = 0; axis < 3; ++axis)
        reach[axis] = std::max(reach[axis], 1.02 * std::abs(rows[next][axis]));
    }
    const GridSize size = GridDesign::rough_size(box, reach, highest);
    if (next == 0 || size.cells() > most_cells) continue;
    const double share = static_cast<double>(next) / static_cast<double>(rows.size());
    splits.push_back({reach, share,
                      tabulating_seconds(sources, group, size, in_float) /
                              static_cast<double>(std::max<std::size_t>(options.expected_rows, 1)) +
                          share * grid_seconds(sources, group, size, in_float) +
                          (1 - share) * other_seconds_per_row});
  }
  const bool named = options.method == Method::grid;
  std::ranges::sort(splits, {},
                    [&](const Split& split) { return named ? -split.share : split.seconds; });
  for (const Split& split : splits) {
    if (!named && split.seconds >= other_seconds_per_row) break;
    const auto design = GridDesign::make(box, split.reach, highest, allowance);
    if (!design) break;
    const auto cells = static_cast<double>(design->cells());
    if (cells > most_cells) continue;
    return GridChoice{*design, in_float, split.share, static_cast<std::size_t>(cells * cell_bytes),
                      split.seconds};
  }
  return {};
}

void UvwSample::offer(const Baseline& row) {
  constexpr double wanted = 8192;
  // An irrational step cannot fall in with the order of the baselines.
  lot_ = std::fmod(lot_ + std::numbers::phi, 1.0);
  if (lot_ * rows_ < wanted && row.usable()) kept_.push_back({row.u, row.v, row.w});
}

}  // namespace skymodel
