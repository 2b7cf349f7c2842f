#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/telescope/beams/pointing.hpp"
#include "core/telescope/jones.hpp"

namespace skymodel {

/// The antennas as they follow a pointing.
class Mounts {
 public:
  Mounts(const Pointing& pointing, const std::vector<Antenna>& antennas, bool circular);

  const Pointing& pointing() const { return pointing_; }
  /// Whether the feeds are R and L.
  bool circular() const { return circular_; }
  /// Whether all the antennas always have the same angles.
  bool alike() const;
  /// Whether they all have their receptors at the same angles.
  bool have_one_feed_angle() const;

  /// Each one's mount_angle().
  std::vector<double> angles(std::span<const std::int32_t> antennas, double time) const;
  /// L, for an antenna whose mount is at `angle`. It acts on R and L if the feeds are circular.
  Jones feeds(std::int32_t antenna, double angle) const;

 private:
  struct Member {
    Mount mount;
    Triad ground;
    Antenna::FeedAngles feed_angles;
  };

  Pointing pointing_;
  std::vector<Member> members_;
  bool circular_;
};

/// The mounts' and the receptors' angles, at the pointing. With `one_facet` it acts after the sum.
std::shared_ptr<const JonesTerm> feed_rotation(Mounts mounts, bool one_facet);

/// The receptors' angles alone.
std::shared_ptr<const JonesTerm> fixed_feeds(const std::vector<Antenna>& antennas, bool circular);

}  // namespace skymodel
