#pragma once

#include <string>

#include "io/regions/area.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// A Selector with its value parsed.
struct Criterion {
  /// Throws a usage Error. A region's file is not read yet.
  explicit Criterion(const Selector& from);

  bool is_spatial() const;
  bool is_ranking() const;

  Selector selector;
  double number = 0;  ///< A flux in Jy, a count or a fraction.
  Region area;        ///< Of a cone or a region.
  bool has_matched = false;
};

/// "--exclude-cone"
std::string option_name(Selector::By by, bool exclude);

/// --name "3C*"
std::string to_string(const Selector& selector);

}  // namespace skymodel::io
