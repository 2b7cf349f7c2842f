#include "pipeline/plans/map_shares.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/arithmetic.hpp"

namespace skymodel::io {

MapShares::MapShares(std::vector<std::shared_ptr<const SkyMap>> maps, std::size_t bytes)
    : maps_(std::move(maps)) {
  constexpr std::size_t fewest_points = 1024;
  for (const auto& map : maps_) {
    // The component, its copy on the apparent sky, and the plan's sources and tables.
    const std::size_t point_bytes = 4 * sizeof(Component) + 160 * map->fluxes.frequencies.size();
    const std::size_t points = map->count_points();
    points_ += points;
    shares_.push_back(divide_up(points, std::max(bytes / point_bytes, fewest_points)));
  }
}

std::size_t MapShares::size() const {
  return std::reduce(shares_.begin(), shares_.end());
}

void MapShares::visit(const std::function<void(const SkyModel&)>& take) const {
  SkyModel sky;
  for (std::size_t index = 0; index < maps_.size(); ++index) {
    for (std::size_t share = 0; share < shares_[index]; ++share) {
      sky.components.clear();
      // Shares differ a little by chance.
      sky.components.reserve(maps_[index]->fluxes.rows / shares_[index] * 21 / 20);
      maps_[index]->visit(
          [&](std::size_t, Component&& point) { sky.components.push_back(std::move(point)); },
          share, shares_[index]);
      if (!sky.components.empty()) take(sky);
    }
  }
}

}  // namespace skymodel::io
