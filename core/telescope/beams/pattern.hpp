#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/telescope/beams/feed_rotation.hpp"

// Beams that are matrices. A pattern is in its antenna's own frame, and knows nothing of time or
// of the sky. The terms at the end put it there.

namespace skymodel {

/// Patterns take this many directions at once, so that their loops vectorise and stay in the cache.
inline constexpr std::size_t directions_at_once = 64;
using PerDirection = std::array<double, directions_at_once>;

/// Direction cosines. z is along the antenna's axis.
struct Offsets {
  std::size_t count;
  PerDirection x, y, z;
};

/// The elements are row by row, and each row is a feed.
struct Matrices {
  std::array<PerDirection, 4> real, imag;
};

class Pattern {
 public:
  virtual ~Pattern() = default;

  /// Fills one of `values` for each frequency.
  virtual void evaluate(const Offsets& offsets, std::span<const double> frequencies,
                        std::span<Matrices> values) const = 0;
  virtual std::vector<double> frequency_breaks() const { return {}; }
};

/// A pattern that turns with the mount: y is towards the zenith for an alt-azimuth one, and x is
/// east when y is north. Its matrix E acts on the feeds' signals. The term is E L if the data
/// `hold_rotation`, and otherwise L^-1 E L. If the feeds are `swapped`, the pattern's first is Y.
std::shared_ptr<const JonesTerm> dish_beam(std::shared_ptr<const Pattern> pattern, Mounts mounts,
                                           bool hold_rotation, bool swapped);

struct GroundBeamSetting {
  EarthOrientation::Axes axes;
  Triad ground;
  bool swapped = false;   ///< The pattern's first feed is Y.
  bool circular = false;  ///< Its feeds are R and L.
  /// Its columns are the field's parts along increasing azimuth, from east through north, and
  /// zenith angle. If not, it only scales each feed's nominal signal.
  bool has_vectors = true;
};

/// A pattern that is fixed to the ground, with x east, y north and z up.
std::shared_ptr<const JonesTerm> ground_beam(std::shared_ptr<const Pattern> pattern,
                                             const GroundBeamSetting& setting);

/// For the ground: two short dipoles, of which the first lies north and the second east.
std::shared_ptr<const Pattern> dipole_pattern();

}  // namespace skymodel
