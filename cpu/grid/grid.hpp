#pragma once

#include <memory>

#include "core/methods/grid/slab.hpp"
#include "cpu/grid/sky_rows.hpp"
#include "cpu/work.hpp"

namespace skymodel::cpu {

/// A sky's Fourier transform on a grid, from which each visibility is interpolated.
class Grid {
 public:
  /// With room for `room` pairs of w-planes at a time. Pairs are numbered by layer first. The slabs
  /// of a grid are all transformed at once, and their degridders' results add up.
  static std::unique_ptr<Grid> make(const GridDesign& design, int layers, std::size_t room,
                                    bool in_float, const Cores& cores,
                                    const Decomposition& slabs = {});

  virtual ~Grid() = default;

  /// Fills the room, from one pair on. False if that was cancelled.
  [[nodiscard]] virtual bool transform_sky(const SkyRows& sky, std::size_t first_pair,
                                           Progress& progress) = 0;

  /// A sum for some channels of one width, which sees whatever pairs are transformed at the
  /// time. The visibilities are multiplied by those of a Gaussian, the `envelope`, or are
  /// divided by them if the design has a gaussian_kernel.
  virtual std::unique_ptr<RowSum> degridder(const PreparedObservation& observation,
                                            const Layering& layering,
                                            const Ellipse& envelope) const = 0;
};

}  // namespace skymodel::cpu
