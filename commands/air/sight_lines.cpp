#include "commands/air/sight_lines.hpp"

#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/vector3.hpp"
#include "io/gains/gains.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::commands {
namespace {

/// Lower than this, a flat layer and a straight ray are poor likenesses.
constexpr double lowest_elevation = 5 * degree;

std::array<Vector3, 3> compass_on_the_ground(const Vector3& position) {
  const double longitude = std::atan2(position[1], position[0]);
  const Vector3 east = {-std::sin(longitude), std::cos(longitude), 0};
  const Vector3 up = vertical_at(position);
  return {east, cross(up, east), up};
}

bool is_on_the_ground(const Vector3& position) {
  return std::abs(std::sqrt(dot(position, position)) - 6.37e6) < 1e5;
}

}  // namespace

SightLines::SightLines(const io::Selection& selection, std::vector<io::GainDirection> directions) {
  const io::Description& file = selection.description;
  std::set<double> times;
  std::vector<bool> used(file.antennas.size());
  selection.visit_rows_without_uvw([&](const io::RowLabel& row, std::size_t number) {
    for (const std::int32_t antenna : {row.antenna1, row.antenna2}) {
      if (antenna < 0 || antenna >= std::ssize(used))
        fail(ErrorKind::input, "row {} has an antenna whose position the file lacks", number);
      used[antenna] = true;
    }
    if (io::is_plausible_time(row.time)) times.insert(row.time * io::seconds_in_a_day);
  });
  if (times.empty()) fail(ErrorKind::input, "air needs the rows' times, and the file has none");
  if (const double hours = (*times.rbegin() - *times.begin()) / 3600; hours > 24) {
    fail(ErrorKind::unsupported,
         "its times span {:.4g} hours, and air simulates at most 24; choose some with --time-range",
         hours);
  }

  io::SolutionAxes table = {{times.begin(), times.end()},
                            {(selection.lowest_frequency + selection.highest_frequency) / 2}};
  const std::vector<std::string> names = io::antenna_names(file);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!used[index]) continue;
    table.antennas.push_back(names[index]);
    set_.antennas.push_back({names[index], file.antennas[index].position});
  }
  for (io::GainDirection& it : directions) {
    table.directions.push_back(it.name);
    set_.sources.push_back({std::move(it.name), it.facet.direction});
  }
  set_.tables = {{"clock000", "clock", table}};
  place_antennas();
  for (const double time : times) at(time);
}

void SightLines::place_antennas() {
  Vector3 middle = {};
  for (const auto& [name, position] : set_.antennas) {
    if (!is_on_the_ground(position)) {
      fail(ErrorKind::input, "the antenna {} has no position on the Earth, which air needs",
           quote(name));
    }
    middle = plus(middle, 1 / static_cast<double>(set_.antennas.size()), position);
  }
  const auto [east, north, up] = compass_on_the_ground(middle);
  for (const auto& [name, position] : set_.antennas) {
    const Vector3 offset = plus(position, -1, middle);
    places_.push_back({dot(offset, east), dot(offset, north), compass_on_the_ground(position)});
  }
}

std::vector<Ray> SightLines::at(double time) const {
  const double date = time / io::seconds_in_a_day;
  const std::vector<Vector3> earth = celestial_from_itrf({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, date,
                                                         set_.sources.front().direction.frame);
  std::vector<Ray> rays(size());
  for (std::size_t source = 0; source < set_.sources.size(); ++source) {
    const Vector3 sky = vector_towards(set_.sources[source].direction);
    const Vector3 towards = {dot(sky, earth[0]), dot(sky, earth[1]), dot(sky, earth[2])};
    for (std::size_t antenna = 0; antenna < places_.size(); ++antenna) {
      const auto& [east, north, compass] = places_[antenna];
      const double up = dot(towards, compass[2]);
      if (up < std::sin(lowest_elevation)) {
        fail(ErrorKind::unsupported,
             "at {} UTC the antenna {} sees the direction {} at an elevation of {:.1f} degrees, "
             "and air needs at least {:g} above the horizon; give a --time-range, or leave that "
             "out with --exclude-patch or --exclude-cone",
             io::iso_time(date), quote(set_.antennas[antenna].name),
             quote(set_.sources[source].name),
             std::floor(10 * std::asin(std::max(up, -1.0)) / degree) / 10,
             lowest_elevation / degree);
      }
      rays[antenna * set_.sources.size() + source] = {east, north, dot(towards, compass[0]) / up,
                                                      dot(towards, compass[1]) / up};
    }
  }
  return rays;
}

std::array<double, 2> SightLines::array_size() const {
  const auto extent = [&](double Place::*axis) {
    const auto [least, most] = std::ranges::minmax(places_, {}, axis);
    return most.*axis - least.*axis;
  };
  return {extent(&Place::east), extent(&Place::north)};
}

}  // namespace skymodel::commands
