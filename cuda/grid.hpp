#pragma once

#include "core/image_sky.hpp"
#include "core/layout.hpp"
#include "cuda/lattice.hpp"

namespace skymodel::cuda {

/// A lattice that is tabulated at planning, and read in the lanes.
class GridSum {
 public:
  /// For a part that has a grid.
  GridSum(const Sources& sources, const Part& part, int card);
  /// `pixels` has each plane of the sky.
  GridSum(const ImageSky& sky, const std::vector<PixelsView>& pixels, const GridChoice& choice,
          int card);

  /// Takes the rows that it reaches. Returns the piece with those made unusable, or nothing if it
  /// is known to have no others.
  std::optional<Piece> enqueue(const Piece& piece, const Stream& stream) const;

  const LatticeView& lattice() const { return lattice_.view(); }
  const Channel* channels() const { return spectra_.channels; }

 private:
  GridSum(const Sources& sources, const Expansion& bare, const GridChoice& choice, int card);
  GridSum(const GridChoice& choice, const Layering& layering, const std::vector<Channel>& channels,
          const Ellipse& envelope, int card);

  GridReach reach_;
  Lattice lattice_;
  SpectraView spectra_;
  std::optional<Buffer> tables_;
};

/// An image, from a lattice that is held whole. Any rows beyond it are summed pixel by pixel.
std::unique_ptr<Summation> plan_image(const ImageSky& sky, const GridChoice& choice, int card);

}  // namespace skymodel::cuda
