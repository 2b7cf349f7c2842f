#include "core/telescope/beams/feed_rotation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace skymodel {
namespace {

Jones turned_by(double angle, const Antenna::FeedAngles& feeds, bool circular) {
  if (circular) return {std::polar(1.0, -feeds.r - angle), 0, 0, std::polar(1.0, feeds.l + angle)};
  return {std::cos(feeds.x + angle), std::sin(feeds.x + angle), std::cos(feeds.y + angle),
          std::sin(feeds.y + angle)};
}

void fill_antenna(const JonesTerm::Table& table, std::size_t antenna, const Jones& value) {
  for (std::size_t frequency = 0; frequency < table.shape[1]; ++frequency) {
    for (std::size_t direction = 0; direction < table.shape[3]; ++direction)
      put_matrix(table, antenna, frequency, direction, value);
  }
}

class FeedRotation : public JonesTerm {
 public:
  FeedRotation(Mounts mounts, bool one_facet) : mounts_(std::move(mounts)), one_facet_(one_facet) {}

  Properties properties() const override {
    Properties it = {.same_for_all_antennas = mounts_.alike(), .circular = mounts_.circular()};
    if (one_facet_) it.facets.push_back({mounts_.pointing().direction()});
    return it;
  }

  void evaluate(const Request& request, const Table& table) const override {
    const std::vector<double> angles = mounts_.angles(request.antennas, request.time);
    for (std::size_t index = 0; index < angles.size(); ++index)
      fill_antenna(table, index, mounts_.feeds(request.antennas[index], angles[index]));
  }

 private:
  Mounts mounts_;
  bool one_facet_;
};

class FixedFeeds : public JonesTerm {
 public:
  FixedFeeds(const std::vector<Antenna>& antennas, bool circular)
      : properties_{.same_for_all_antennas = true, .constant_in_time = true, .circular = circular} {
    for (const Antenna& antenna : antennas) {
      matrices_.push_back(turned_by(0, antenna.feed_angles, circular));
      properties_.same_for_all_antennas &= antenna.feed_angles == antennas.front().feed_angles;
    }
  }

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    for (std::size_t index = 0; index < request.antennas.size(); ++index)
      fill_antenna(table, index, matrices_.at(request.antennas[index]));
  }

 private:
  Properties properties_;
  std::vector<Jones> matrices_;
};

}  // namespace

Mounts::Mounts(const Pointing& pointing, const std::vector<Antenna>& antennas, bool circular)
    : pointing_(pointing), circular_(circular) {
  for (const Antenna& antenna : antennas)
    members_.push_back({antenna.mount, ground_at(antenna.position), antenna.feed_angles});
}

bool Mounts::alike() const {
  return have_one_feed_angle() && std::ranges::all_of(members_, [&](const Member& it) {
           const Member& first = members_.front();
           return it.mount == first.mount &&
                  (it.mount == Mount::equatorial || it.ground.centre == first.ground.centre);
         });
}

bool Mounts::have_one_feed_angle() const {
  return std::ranges::all_of(
      members_, [&](const Member& it) { return it.feed_angles == members_.front().feed_angles; });
}

std::vector<double> Mounts::angles(std::span<const std::int32_t> antennas, double time) const {
  const Triad apparent = pointing_.apparent(time);
  std::vector<double> all;
  all.reserve(antennas.size());
  for (const std::int32_t antenna : antennas) {
    const Member& member = members_.at(antenna);
    all.push_back(mount_angle(member.mount, member.ground, apparent));
  }
  return all;
}

Jones Mounts::feeds(std::int32_t antenna, double angle) const {
  return turned_by(angle, members_.at(antenna).feed_angles, circular_);
}

std::shared_ptr<const JonesTerm> feed_rotation(Mounts mounts, bool one_facet) {
  return std::make_shared<FeedRotation>(std::move(mounts), one_facet);
}

std::shared_ptr<const JonesTerm> fixed_feeds(const std::vector<Antenna>& antennas, bool circular) {
  return std::make_shared<FixedFeeds>(antennas, circular);
}

}  // namespace skymodel
