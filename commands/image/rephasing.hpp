#pragma once

#include "core/methods/grid/sky_box.hpp"
#include "core/sky/geometry.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::commands {

/// A move of a field's phase centre.
class Rephasing {
 public:
  /// Throws unless the field has a fixed centre in the same frame.
  Rephasing(const io::Field& field, const Direction& centre);

  /// The baseline on the new centre's axes.
  Baseline turned(const Baseline& row) const;
  /// How much longer its w becomes, without the rounding of a difference.
  double extra_path(const Baseline& row) const {
    return row.u * centre_.l + row.v * centre_.m + row.w * centre_.n_minus_1;
  }

 private:
  Cosines centre_;
  Compass compass_;
};

}  // namespace skymodel::commands
