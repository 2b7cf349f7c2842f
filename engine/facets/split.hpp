#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/sky/geometry.hpp"
#include "skymodel/jones.hpp"

namespace skymodel {

/// The nearest of the facets that name no patch, to directions about one origin.
class NearestFacet {
 public:
  NearestFacet(const std::vector<Facet>& facets, const Direction& origin);

  /// `patch` is for the error if there is none.
  std::uint32_t to(const Cosines& direction, std::string_view patch = {});

 private:
  std::vector<std::pair<std::uint32_t, Cosines>> candidates_;
  Cosines last_;
  double margin_ = 0;  ///< Within this of the last direction, the answer is the same.
  std::uint32_t nearest_ = 0;
};

/// Each facet's part of a model. Images are parted pixel by pixel, and cropped to what is left.
/// Throws if something belongs to no facet.
std::vector<SkyModel> split_model(const SkyModel& model, const Direction& phase_centre,
                                  const std::vector<Facet>& facets);

}  // namespace skymodel
