#pragma once

#include "core/methods/point_sky.hpp"
#include "core/sky/image_sky.hpp"
#include "cuda/grid/uvw_grid.hpp"

namespace skymodel::cuda {

/// A grid that is transformed at planning, and degridded in the streams.
class GridSum {
 public:
  /// For a part that has a grid.
  GridSum(const Sources& sources, const Part& part, int gpu);
  /// `pixels` has each plane of the sky.
  GridSum(const ImageSky& sky, const std::vector<PixelsView>& pixels, const GridPlan& plan,
          int gpu);

  /// Takes the rows that it reaches. Returns the chunk with those filtered out, or nothing if it
  /// is known to have no others.
  std::optional<Chunk> enqueue(const Chunk& chunk, const Stream& stream) const;

  const UvwGridView& grid() const { return grid_.view(); }
  const Channel* channels() const { return spectra_.channels; }

 private:
  GridSum(const Sources& sources, const PointSky& sky, const GridPlan& plan, int gpu);
  /// `channels` are all of the observation's.
  GridSum(const GridPlan& plan, const Layering& layering, std::span<const Channel> channels,
          const Ellipse& envelope, int gpu);

  GridReach reach_;
  UvwGrid grid_;
  SpectraView spectra_;
  std::optional<Buffer> tables_;
};

/// An image, from a grid that is held whole. Any rows beyond it are summed pixel by pixel.
std::unique_ptr<ChunkSum> plan_image(const ImageSky& sky, const GridPlan& plan, int gpu);

}  // namespace skymodel::cuda
