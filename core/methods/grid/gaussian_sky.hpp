#pragma once

#include "core/methods/plan.hpp"

namespace skymodel {

/// The box of some sources, with the sizes of their shapes.
SkyBox box_with_shapes(const Sources& sources, const SourceIndices& members);

/// The sum of their variances along one direction, in direction cosines.
double summed_variance(const Sources& sources, const SourceIndices& members);

/// A source that a GaussianKernel has widened, in cells of the sky's grid. At (dx, dy) from its
/// centre, on the w-plane at w, it is its amplitude times
///
///     2^-(across_ridge (dx - slant dy)^2 + along_ridge dy^2 + along_w w^2)
///     exp(2 pi i w (depth + tilt_x dx + tilt_y dy))
struct WidenedGaussian {
  double x;
  double y;
  double half_width;
  double half_height;
  double slant;
  double across_ridge;
  double along_ridge;
  double along_w;
  double depth;
  double tilt_x;
  double tilt_y;
  /// A large one is sampled only on every second or third row. Its amplitudes make up for that.
  int row_step;
};

/// The layers of a part whose grid has a gaussian_kernel, ready to be sampled at the sky's cells.
struct GaussianSky {
  GaussianSky(const Sources& model, const Part& part, int threads = 1);

  /// For each tile of so many cells, row by row, the sources that may reach it.
  struct Tiles {
    std::size_t across;
    std::vector<std::uint32_t> starts;  ///< In `members`, and then its end.
    std::vector<std::uint32_t> members;
  };
  Tiles tiles(std::size_t width, std::size_t height) const;

  Layering layering;
  std::vector<WidenedGaussian> sources;
  std::vector<std::vector<double>> amplitudes;  ///< [layer][source], with the correction for w.
  /// Along x and y, for each cell.
  std::array<std::vector<double>, 2> corrections;
  double cutoff;  ///< The exponent beyond which a source is left out.
};

}  // namespace skymodel
