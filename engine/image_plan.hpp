#pragma once

#include "core/image_sky.hpp"
#include "core/layout.hpp"

namespace skymodel {

/// How one image is predicted. A lattice that fits in the memory is kept for every block. Failing
/// that, each block gets its own, a few planes at a time. Any rows that no lattice is worth, or
/// can serve, take the pixels as points.
struct ImagePlan {
  /// `options` has the image's own share of the accuracy and of the memory.
  ImagePlan(const Image& image, const Observation& observation, Options own_options);

  int layers() const { return sky.rank() * sky.planes.count; }

  bool in_float() const;

  /// For some rows that are at hand.
  std::optional<GridChoice> grid_for(std::vector<Baseline> rows, std::size_t memory) const;
  /// The lattice that would be kept in any amount of memory.
  std::optional<GridChoice> without_limit() const;

  std::string name() const;

  Options options;
  ImageSky sky;
  std::optional<GridDesigner> designer;
  std::optional<GridChoice> kept;

  /// What the user may want to know, if `spare_memory` is left for the blocks' own lattices.
  struct Forecast {
    Explanation explanation;
    std::vector<std::string> warnings;
  };
  Forecast forecast(std::size_t spare_memory) const;

 private:
  std::optional<GridChoice> choose(std::vector<Baseline> sample, std::size_t rows,
                                   std::size_t memory, bool may_sweep) const;
  double point_seconds() const;
};

}  // namespace skymodel
