#pragma once

#include <optional>
#include <string>

#include "io/regions/area.hpp"
#include "io/sky/selection/near_misses.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// A Selector with its value parsed.
struct Criterion {
  /// Throws a usage Error. A region's file is not read yet.
  explicit Criterion(const Selector& from);

  bool is_ranking() const;

  Selector selector;
  double number = 0;  ///< A flux in Jy, a count, a fraction, or a radius about the phase centre.
  std::optional<Region> area;  ///< Of a region, or of any other cone.
  bool has_matched = false;
  NearMisses near_misses;
};

/// "--exclude-cone"
std::string option_name(Selector::By by, bool exclude);

/// --name "3C*"
std::string to_string(const Selector& selector);

}  // namespace skymodel::io
