#pragma once

#include "core/methods/grid_design.hpp"

namespace skymodel {

/// The layers of an untapered expansion, ready to be spread with a design's sky_kernel. Points are
/// sorted by the first row of the sky's grid that they reach.
struct PointSky {
  /// Each array of doubles ends in `padding` zeros.
  PointSky(const Sources& sources, const Expansion& expansion, const GridDesign& design,
           std::size_t padding, int threads);

  /// Sorts each row's points along it.
  void sort_rows();

  std::vector<std::uint32_t> row_starts;
  std::vector<double> across;  ///< The place of each one's first tap along u, in cells.
  std::vector<double> down;    ///< Its t along v.
  std::vector<double> depth;   ///< Its phase is w times this.
  std::vector<std::vector<double>> amplitudes;  ///< [layer][point], with every correction.
};

}  // namespace skymodel
