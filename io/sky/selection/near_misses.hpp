#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "skymodel/files.hpp"

namespace skymodel::io {

/// What a selector was offered, so that one that matches nothing can say what there is.
class NearMisses {
 public:
  /// A `likely` one is listed first.
  void note_name(const std::string& name, bool likely);
  void note_distance(double radians, const Position& position);
  void note_flux(double flux);

  /// " (the brightest has 2 Jy)", or empty if there is nothing to say.
  std::string text(Selector::By by) const;

 private:
  std::string names_text(std::string_view kind) const;
  std::string nearest_text(std::string_view target) const;

  std::vector<std::string> names_;
  bool has_more_names_ = false;
  double least_distance_ = INFINITY;
  Position nearest_;
  double highest_flux_ = 0;
};

}  // namespace skymodel::io
