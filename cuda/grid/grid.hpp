#pragma once

#include "core/methods/grid/point_sky.hpp"
#include "core/sky/image_sky.hpp"
#include "cuda/grid/uvw_grid.hpp"

namespace skymodel::cuda {

/// A grid that is transformed at planning, and degridded in the streams.
class GridSum {
 public:
  /// Queues the setting of some rows of the sky, for one layer and w-plane.
  using EnqueueRows = std::function<void(int layer, double w, const Lines& rows, const Stream&)>;

  /// `channels` are all of the observation's.
  GridSum(const GridPlan& plan, const Layering& layering, std::span<const Channel> channels,
          const Ellipse& envelope, int gpu, const EnqueueRows& enqueue_rows);

  /// Takes the rows that it reaches. Returns the chunk with those filtered out, or nothing if it
  /// is known to have no others.
  std::optional<Chunk> enqueue(const Chunk& chunk, const Stream& stream) const;

  const UvwGridView& grid() const { return grid_.view(); }
  const Channel* channels() const { return spectra_.channels; }

 private:
  GridReach reach_;
  UvwGrid grid_;
  SpectraView spectra_;
  Tables tables_;
};

/// For a part that has a grid.
std::unique_ptr<GridSum> plan_sources(const Sources& sources, const Part& part, int gpu);

/// An image, from a grid that is held whole. Any rows beyond it are summed pixel by pixel.
std::unique_ptr<ChunkSum> plan_image(const ImageSky& sky, const GridPlan& plan, int gpu);

}  // namespace skymodel::cuda
