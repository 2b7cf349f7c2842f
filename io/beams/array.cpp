#include "io/beams/array.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/base/vector3.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/polarisation.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

bool has_position(const Antenna& antenna) {
  return antenna.position != Vector3{};
}

bool has_nominal_feeds(const Antenna& antenna) {
  return antenna.feed_angles == Antenna().feed_angles;
}

bool points_at_zenith(const FileOptions& options) {
  return lower_case(trim(options.pointing)) == "zenith";
}

bool is_fixed_to_ground(const Field& field) {
  return field.phasing == Phasing::unprojected || field.phasing == Phasing::drift_scan;
}

/// For a field that has a centre.
Direction tracked_direction(const Field& field, const FileOptions& options) {
  const Direction centre = field.centre.value_or(Direction{});
  const Direction own = field.pointing.value_or(centre);
  return stated_pointing(options, field).value_or(own.frame == centre.frame ? own : centre);
}

/// In the directions of a LocalSky at `longitude`.
Direction over_ground(const Triad& ground, double longitude, double azimuth, double elevation) {
  Vector3 vector = plus({}, std::sin(elevation), ground.centre);
  vector = plus(vector, std::cos(elevation) * std::sin(azimuth), ground.east);
  const auto [x, y, z] = plus(vector, std::cos(elevation) * std::cos(azimuth), ground.north);
  return {std::atan2(y, x) - longitude, std::atan2(z, std::hypot(x, y))};
}

}  // namespace

Vector3 array_centre(const Description& file) {
  if (file.site.fault.empty()) return itrf_position(file.site.position);
  const auto count = static_cast<double>(std::ranges::count_if(file.antennas, has_position));
  if (count == 0) {
    fail(ErrorKind::input,
         "the beam or the feed rotation needs the antennas' places on the Earth, and the file has "
         "none; put ITRF positions in its table of antennas, or use a round beam such as airy");
  }
  Vector3 centre = {};
  for (const Antenna& antenna : file.antennas) centre = plus(centre, 1 / count, antenna.position);
  return centre;
}

EarthOrientation::Axes axes_of(const Field& field, const Description& file) {
  const double ut1 = file.site.ut1_minus_utc;
  return {.frame = field.centre.value_or(Direction{}).frame,
          .tracking = field.phasing == Phasing::unprojected  ? Tracking::unprojected
                      : field.phasing == Phasing::drift_scan ? Tracking::drift_scan
                                                             : Tracking::sidereal,
          .longitude = file.site.position.longitude,
          .ut1_minus_utc = std::abs(ut1) < 1 ? ut1 : 0};
}

std::optional<Direction> stated_pointing(const FileOptions& options, const Field& field) {
  if (options.pointing.empty() || points_at_zenith(options)) return {};
  const auto parts = split_words(options.pointing, ",");
  auto direction = parts.size() == 2 ? to_direction(parts[0], parts[1]) : std::nullopt;
  if (!direction) {
    fail(ErrorKind::usage,
         "--pointing: {} is not a direction, such as 202.78,30.51 in degrees, "
         "13:31:08.3,+30:30:33 or zenith",
         quote(options.pointing));
  }
  direction->frame = field.centre.value_or(Direction{}).frame;
  return direction;
}

Pointing pointing_of(const Field& field, const Description& file, const FileOptions& options) {
  const EarthOrientation::Axes axes = axes_of(field, file);
  if (const auto stated = stated_pointing(options, field)) return {axes, *stated, false};
  if (is_fixed_to_ground(field) || points_at_zenith(options)) {
    const bool tilted = field.phasing == Phasing::drift_scan && !points_at_zenith(options);
    return {axes,
            over_ground(ground_at(array_centre(file)), axes.longitude, field.azimuth,
                        tilted ? field.elevation : pi / 2),
            true};
  }
  if (!field.centre) {
    fail(ErrorKind::unsupported, "a beam needs a phase centre in J2000, ICRS or B1950, not {}",
         quote(field.frame));
  }
  return {axes, tracked_direction(field, options), false};
}

std::vector<Antenna> padded_antennas(const Description& file) {
  std::vector<Antenna> antennas = file.antennas;
  Antenna unlisted = {.feed_angles = file.shared_feed_angles.value_or(Antenna::FeedAngles())};
  if (const auto real = std::ranges::find_if(antennas, has_position); real != antennas.end())
    unlisted = *real;
  unlisted.name.clear();
  antennas.push_back(unlisted);
  return antennas;
}

bool has_circular_feeds(const SpectralSetup& setup, const Description& file) {
  const Correlation first = setup.correlations.front();
  if (first >= Correlation::rr) return first <= Correlation::lr;
  return std::ranges::any_of(file.antennas,
                             [](const Antenna& it) { return it.feed_angles.r != 0; });
}

bool has_swapped_feeds(const SpectralSetup& setup) {
  using enum Correlation;
  for (std::size_t index = 0; index < setup.labels.size(); ++index) {
    const Correlation label = setup.labels[index];
    if (label == xx || label == yy) return label != setup.correlations[index];
  }
  // Conjugation swaps the cross-hands too.
  if (!has_label({&setup, 1}, xy, yx)) return false;
  fail(ErrorKind::unsupported,
       "this beam differs between X and Y, and needs data that have XX or YY beside XY and YX");
}

std::vector<Antenna> antennas_with_receptors(const Description& file, const FileOptions& options,
                                             bool circular) {
  std::vector<Antenna> antennas = padded_antennas(file);
  if (options.x_feed && !circular) {
    for (Antenna& antenna : antennas) antenna.feed_angles = {};
    return antennas;
  }
  const std::string_view remedy = circular ? "correct the file" : "give --x-feed north or east";
  if (!file.odd_feeds.empty() && std::ranges::all_of(antennas, has_nominal_feeds)) {
    fail(ErrorKind::input, "the beam or the feed rotation needs the feeds' angles, but {}; {}",
         file.odd_feeds, remedy);
  }
  for (const Antenna& antenna : antennas) {
    const auto [x, y, r, l] = antenna.feed_angles;
    if (circular || std::abs(std::cos(x - y)) <= std::sin(10 * degree)) continue;
    fail(ErrorKind::input,
         "antenna {} has X at {:g} and Y at {:g} degrees, far from a right angle; {}",
         quote(antenna.name), x / degree, y / degree, remedy);
  }
  return antennas;
}

Mounts mounts_of(const Field& field, bool circular, const Description& file,
                 const FileOptions& options) {
  const Pointing pointing = pointing_of(field, file, options);
  const Vector3 centre = array_centre(file);
  // Straight up, a mount's angle would depend on an azimuth that nobody states.
  const bool upright = pointing.is_on_ground() &&
                       (field.phasing != Phasing::drift_scan || points_at_zenith(options) ||
                        field.elevation > pi / 2 - arcminute);
  std::vector<Antenna> antennas = antennas_with_receptors(file, options, circular);
  for (Antenna& antenna : antennas) {
    if (pointing.is_on_ground() || !has_position(antenna)) antenna.position = centre;
    if (upright) antenna.mount = Mount::fixed;
  }
  return {pointing, antennas, circular};
}

void require_feeds(std::string_view feeds, const SpectralSetup& setup) {
  for (const Correlation label : setup.labels) {
    // Stokes parameters need both feeds, of either kind.
    const bool circular = feeds.find_first_of("rl") != std::string_view::npos;
    const std::string needed = label >= Correlation::rr ? lower_case(to_string(label))
                               : circular               ? "rl"
                                                        : "xy";
    const std::size_t missing = needed.find_first_not_of(feeds);
    if (missing == std::string::npos) continue;
    fail(ErrorKind::input,
         "the data's {} needs the feed {}, and this beam has only {}; use a beam with that feed, "
         "or a round one such as airy",
         to_string(label), needed[missing], fmt::join(feeds, " and "));
  }
}

std::shared_ptr<const JonesTerm> turning_beam(std::shared_ptr<const Pattern> pattern, bool circular,
                                              const Beam::Use& use) {
  return dish_beam(std::move(pattern), mounts_of(use.field, circular, use.file, use.options),
                   use.options.feed_rotation, !circular && has_swapped_feeds(use.setup));
}

std::optional<Warning> doubt_about_pointing(std::span<const Field* const> fields,
                                            const Description& file, const FileOptions& options,
                                            bool steered) {
  if (points_at_zenith(options)) return {};
  const auto is_fixed = [](const Antenna& it) { return it.mount == Mount::fixed; };
  double lowest = INFINITY;
  for (const SpectralSetup& setup : file.setups) {
    for (const double frequency : setup.frequencies) lowest = std::min(lowest, frequency);
  }
  // Two beams of a 12 m dish.
  const double far = 2 * speed_of_light / lowest / 12;
  for (const Field* field : fields) {
    if (is_fixed_to_ground(*field) || !field->centre) continue;
    if (!steered && options.pointing.empty() && std::ranges::any_of(file.antennas, is_fixed)) {
      return warning("pointing",
                     "the file says that the antennas are fixed, but the beam is taken to follow "
                     "the field; give --pointing zenith if they look straight up");
    }
    const Direction pointing = tracked_direction(*field, options);
    const double angle = angle_from_centre(cosines_of({.origin = pointing}, field->centre));
    if (angle <= far) continue;
    return warning("pointing",
                   "the beam points at {}, which is {:.3g} degrees from the centre of field {}; "
                   "if that is wrong, give --pointing RA,DEC in degrees",
                   to_string(pointing), angle / degree, quote(field->name));
  }
  if (options.pointing.empty() || fields.size() == 1) return {};
  return warning("pointing", "--pointing gives all {} fields the same pointing", fields.size());
}

Warnings doubts_about_mounts(const Description& file) {
  Warnings doubts;
  const auto doubt = [&](auto lacks, std::string_view what, std::string_view assumed) {
    // Tables have nameless rows for the numbers that no antenna has.
    const auto counts = [&](const Antenna& it) {
      return lacks(it) && (!it.name.empty() || has_position(it));
    };
    const auto first = std::ranges::find_if(file.antennas, counts);
    if (first == file.antennas.end()) return;
    doubts.push_back(warning("assumed-mount",
                             "the {} of {} of its {} antennas, such as {}, is unknown, and is "
                             "taken as {} for the parallactic angle",
                             what, std::ranges::count_if(file.antennas, counts),
                             file.antennas.size(), quote(first->name), assumed));
  };
  doubt([](const Antenna& it) { return it.mount == Mount::unknown; }, "mount", "alt-azimuth");
  doubt([](const Antenna& it) { return !has_position(it); }, "position", "the array's centre");
  return doubts;
}

}  // namespace skymodel::io
