#include "engine/grid_choice.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/arithmetic.hpp"
#include "core/methods/slab.hpp"

namespace skymodel {
namespace {

/// The shortest rows of a sample.
struct ShortRows {
  void add(const GridDemand& demand, Baseline row) {
    const GridReach& reach = demand.designer.reach();
    readings += degridded_points(demand.work, reach, row);
    // The margins are for rows that the sample missed, and for intervals that it does not know.
    row.interval = std::max(row.interval, 120.0);
    const Triple needed = reach.needed_by(row);
    for (int axis = 0; axis < 3; ++axis) {
      wavelengths[axis] = std::max(wavelengths[axis], 1.02 * needed[axis]);
    }
    count += 1;
  }

  Triple wavelengths = {};
  double readings = 0;
  double count = 0;
};

double length_squared(const Baseline& row) {
  return row.u * row.u + row.v * row.v + row.w * row.w;
}

/// Empty if it does not fit.
std::optional<GridChoice> grid_for_rows(const GridDemand& demand, const ShortRows& rows,
                                        double share) {
  const GridWork& work = demand.work;
  std::optional<GridDesign> design = demand.designer.design(rows.wavelengths);
  if (!design) return {};
  const std::size_t pairs = work.layers * design->pairs();
  const Slab whole(*design);
  std::size_t bytes = whole.bytes_for(work.layers * design->planes(), work.in_float);
  std::size_t room = pairs;
  if (bytes > demand.memory) {
    room = demand.may_sweep ? whole.room_in(demand.memory, work.in_float) : 0;
    if (room == 0) return {};
    bytes = whole.bytes_for(2 * room, work.in_float);
  }
  const std::size_t sweeps = divide_up(pairs, room);
  const double once = transform_seconds(work, *design) + (share < 1 ? demand.other_seconds : 0);
  const double seconds = once / static_cast<double>(std::max<std::size_t>(demand.rows, 1)) +
                         share * grid_seconds(work, *design, rows.readings / rows.count, sweeps) +
                         (1 - share) * demand.other_seconds_per_row;
  return GridChoice{std::move(*design), work.in_float, share, room, sweeps, bytes, seconds};
}

}  // namespace

std::optional<GridChoice> choose_grid(const GridDemand& demand, std::vector<Baseline> sample) {
  const auto all = static_cast<double>(sample.size());
  std::erase_if(sample,
                [&](const Baseline& row) { return !demand.designer.reach().can_average(row); });
  std::ranges::sort(sample, {}, length_squared);

  std::optional<GridChoice> best;
  // A gain within the cost model's own error is not worth a grid's memory.
  double least =
      0.85 * (demand.other_seconds_per_row +
              demand.other_seconds / static_cast<double>(std::max<std::size_t>(demand.rows, 1)));
  ShortRows rows;
  for (auto next = sample.begin(); next != sample.end();) {
    // A grid is tried each time that the rows grow by 7%.
    const double longest = 1.15 * length_squared(*next);
    while (next != sample.end() && length_squared(*next) <= longest) rows.add(demand, *next++);
    if (rows.count < all / 50 && !demand.insist) continue;
    std::optional<GridChoice> choice = grid_for_rows(demand, rows, rows.count / all);
    if (!choice) break;
    if (!demand.insist && choice->seconds_per_row >= least) continue;
    least = choice->seconds_per_row;
    best = std::move(choice);
  }
  return best;
}

double share_seen_near(std::span<const Baseline> rows, const SkyBox& box,
                       std::span<const Channel> channels) {
  const double lowest = std::ranges::min(channels, {}, &Channel::per_metre).per_metre;
  double power = 0;
  for (const Baseline& row : rows) {
    if (row.zero()) continue;  // It is not interpolated.
    const Triple at = box.sheared(row);
    const double x = at[0] * box.half_size[0];
    const double y = at[1] * box.half_size[1];
    const double beyond = 1 + 2 * lowest * std::sqrt(x * x + y * y);  // One more than its fringes.
    power += 1 / (beyond * beyond * beyond);
  }
  return rows.empty() ? 0 : std::sqrt(power / static_cast<double>(rows.size()));
}

std::vector<Baseline> typical_rows(const Options& options) {
  std::vector<Baseline> rows;
  for (const auto& [u, v, w] : options.typical_uvw) {
    if (const Baseline row = {u, v, w, 8}; row.usable()) rows.push_back(row);
  }
  return rows;
}

void UvwSample::offer(const Baseline& row) {
  constexpr double wanted = 8192;
  // An irrational step cannot fall in with the order of the baselines.
  lot_ = std::fmod(lot_ + std::numbers::phi, 1.0);
  if (lot_ * rows_ < wanted && row.usable()) kept_.push_back({row.u, row.v, row.w});
}

}  // namespace skymodel
