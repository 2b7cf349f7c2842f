#pragma once

#include <memory>
#include <vector>

#include "io/sky/healpix/sky_map.hpp"

namespace skymodel::io {

/// HEALPix maps as components, a share at a time, since all at once would take a hundred times the
/// memory of the maps.
class MapShares {
 public:
  /// A share and a plan for it take about `bytes`.
  MapShares(std::vector<std::shared_ptr<const SkyMap>> maps, std::size_t bytes);

  std::size_t points() const { return points_; }
  std::size_t size() const;

  void visit(const std::function<void(const SkyModel&)>& take) const;

 private:
  std::vector<std::shared_ptr<const SkyMap>> maps_;
  std::vector<std::size_t> shares_;  ///< Of each map.
  std::size_t points_ = 0;
};

}  // namespace skymodel::io
