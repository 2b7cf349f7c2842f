#pragma once

#include "core/methods/plan.hpp"

namespace skymodel {

/// The layers of a part that has a grid, ready to be spread with its design's sky_kernel. Points
/// are sorted by the first row of the sky's grid that they reach.
struct PointSky {
  /// Each array of doubles ends in `padding` zeros. `along_rows` also sorts each row's points.
  PointSky(const Sources& sources, const Part& part, bool along_rows, std::size_t padding = 0,
           int threads = 1);

  Layering layering;
  Ellipse envelope;  ///< Which all the points have.
  std::vector<std::uint32_t> row_starts;
  std::vector<double> across;  ///< The place of each one's first tap along u, in cells.
  std::vector<double> down;    ///< Its t along v.
  std::vector<double> depth;   ///< Its phase is w times this.
  std::vector<std::vector<double>> amplitudes;  ///< [layer][point], with every correction.
};

}  // namespace skymodel
