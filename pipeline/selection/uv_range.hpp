#pragma once

#include <string_view>

namespace skymodel::io {

/// The projected baselines that count, with both ends included.
struct UvRange {
  struct Length {
    double in_metres(double frequency) const;

    double value = 0;
    bool in_wavelengths = false;
  };

  /// From "100m,2klambda". Throws a usage Error that names the `option`.
  static UvRange from(std::string_view text, std::string_view option);

  bool contains(double metres, double frequency) const {
    return metres >= shortest.in_metres(frequency) && metres <= longest.in_metres(frequency);
  }

  Length shortest;
  Length longest;
};

}  // namespace skymodel::io
