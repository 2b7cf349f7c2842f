#include "engine/planner/grid_planner.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/arithmetic.hpp"
#include "core/methods/grid/slab.hpp"

namespace skymodel {
namespace {

/// The shortest rows of a sample.
struct ShortRows {
  void add(const GridRequest& request, Baseline row) {
    const GridReach& reach = request.designer.reach();
    interpolations += request.costs.degridded_frequencies(request.work, reach, row) *
                      reach.points_in_time(reach.drift_of(row)) *
                      reach.points_in_channel(row, reach.widest);
    other_seconds += request.other_seconds_for(row);
    // The margins are for rows that the sample missed, and for intervals that it does not know.
    row.interval = std::max(2 * row.interval, 120.0);
    Triple needed = reach.needed_by(row);
    for (double& each : needed) each *= 1.02;
    extend(wavelengths, needed);
    count += 1;
  }

  Triple wavelengths = {};
  double interpolations = 0;
  double other_seconds = 0;  ///< What they would cost without a grid.
  double count = 0;
};

constexpr auto length_squared = [](const Baseline& row) {
  return row.u * row.u + row.v * row.v + row.w * row.w;
};

/// Empty if it does not fit. `others` is what the longer rows add to the mean row's cost.
std::optional<GridPlan> grid_for_rows(const GridRequest& request, const ShortRows& rows,
                                      double share, double others) {
  const GridWork& work = request.work;
  std::optional<GridDesign> design = request.designer.design(rows.wavelengths);
  if (!design) return {};
  const std::size_t pairs = work.layers * design->pairs();
  const Slab whole(*design);
  std::size_t bytes = whole.bytes_for(work.layers * design->w_planes(), work.in_float);
  std::size_t room = pairs;
  if (bytes > request.memory) {
    room = request.may_sweep ? whole.room_in(request.memory, work.in_float) : 0;
    if (room == 0) return {};
    bytes = whole.bytes_for(2 * room, work.in_float);
  }
  const std::size_t sweeps = divide_up(pairs, room);
  const double once =
      request.costs.transform_seconds(work, *design) + (share < 1 ? request.other_seconds : 0);
  const double seconds = once / static_cast<double>(std::max<std::size_t>(request.rows, 1)) +
                         share * request.costs.degrid_seconds(
                                     work, *design, rows.interpolations / rows.count, sweeps) +
                         others;
  return GridPlan{std::move(*design), work.in_float, share, room, sweeps, bytes, seconds};
}

}  // namespace

std::optional<GridPlan> plan_grid(const GridRequest& request, std::vector<Baseline> sample) {
  const auto all = static_cast<double>(sample.size());
  double without_grid = 0;
  for (const Baseline& row : sample) without_grid += request.other_seconds_for(row) / all;
  std::erase_if(sample,
                [&](const Baseline& row) { return !request.designer.reach().can_average(row); });
  if (!std::ranges::is_sorted(sample, {}, length_squared))
    std::ranges::sort(sample, {}, length_squared);

  std::optional<GridPlan> best;
  // A gain within the cost model's own error is not worth a grid's memory.
  double least =
      0.85 * (without_grid +
              request.other_seconds / static_cast<double>(std::max<std::size_t>(request.rows, 1)));
  ShortRows rows;
  for (auto next = sample.begin(); next != sample.end();) {
    // A grid is tried each time that the rows grow by 7%.
    const double longest = 1.15 * length_squared(*next);
    while (next != sample.end() && length_squared(*next) <= longest) rows.add(request, *next++);
    if (rows.count < all / 50 && !request.forced) continue;
    std::optional<GridPlan> grid = grid_for_rows(
        request, rows, rows.count / all, std::max(without_grid - rows.other_seconds / all, 0.0));
    if (!grid) break;
    if (!request.forced && grid->seconds_per_row >= least) continue;
    least = grid->seconds_per_row;
    best = std::move(grid);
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
    if (const Baseline row = {u, v, w, options.typical_interval}; row.usable()) rows.push_back(row);
  }
  std::ranges::sort(rows, {}, length_squared);
  return rows;
}

void UvwSample::offer(const Baseline& row) {
  constexpr double wanted = 8192;
  // An irrational step cannot fall in with the order of the baselines.
  draw_ = std::fmod(draw_ + std::numbers::phi, 1.0);
  if (draw_ * rows_ < wanted && row.usable()) kept_.push_back({row.u, row.v, row.w});
}

}  // namespace skymodel
