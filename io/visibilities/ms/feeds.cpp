#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {
namespace {

/// The different cells of RECEPTOR_ANGLE, in radians.
using Receptors = std::set<std::vector<double>>;

/// Cells of zeros are left out: they fill the rows of absent antennas, and say nothing.
Receptors read_receptors(const Table& set) {
  const auto folder = set.subtable("FEED");
  if (!folder) return {};
  const Table feeds = Table::open(*folder);
  const Column column = feeds["RECEPTOR_ANGLE"];
  const double to_radians = column.factor_to("rad");
  Receptors receptors;
  for (std::size_t row = 0; row < feeds.rows(); ++row) {
    std::vector<double> angles = column.numbers(row);
    for (double& angle : angles) {
      angle *= to_radians;
      if (!std::isfinite(angle)) fail(ErrorKind::input, "row {} has the angle {}", row, angle);
    }
    if (std::ranges::count(angles, 0.0) < std::ssize(angles)) receptors.insert(angles);
  }
  return receptors;
}

bool all_point(const Receptors& receptors, double first, double second, double period = 2 * pi) {
  const auto is = [&](double angle, double wanted) {
    return std::abs(std::remainder(angle - wanted, period)) < 1e-4;
  };
  return std::ranges::all_of(receptors, [&](const std::vector<double>& angles) {
    return is(angles.front(), first) && (angles.size() == 1 || is(angles[1], second));
  });
}

bool x_points_east_by_keyword(const Table& set) {
  const std::vector<std::string> names = set.keyword("pyuvdata_xorient");
  if (names.empty()) return false;
  if (const auto east = x_points_east_in(names.front())) return *east;
  fail(ErrorKind::input, "pyuvdata_xorient is {}, not north or east", quote(names.front()));
}

/// Whether X is taken to point east. Notes any angles that this leaves unapplied.
bool read_orientation(const Table& set, bool by_pyuvdata, Description& description) try {
  using enum Correlation;
  const bool linear = has_label(description.setups, xx, yy);
  const Receptors receptors = read_receptors(set);
  // pyuvdata lists only the feeds that there are.
  const bool only_y = !receptors.empty() && receptors.begin()->size() == 1 &&
                      !has_label(description.setups, xx, xx);
  const auto x_points = [&](bool east, double period) {
    return east != only_y ? all_point(receptors, pi / 2, 0, period)
                          : all_point(receptors, 0, pi / 2, period);
  };
  const bool east = by_pyuvdata && linear &&
                    (receptors.empty() ? x_points_east_by_keyword(set) : x_points(true, pi));
  if (linear ? !x_points(east, 2 * pi) : !all_point(receptors, 0, 0)) {
    description.polarisation_doubts.push_back(
        {linear ? "QUV" : "QU",
         warning(
             "feed-angles",
             "RECEPTOR_ANGLE in FEED has turned feeds, and is not applied: {}; that is "
             "right only if Q and U are meant in the feeds' frame, or the data were corrected{}",
             !linear ? "RL is taken as Q + iU"
             : east  ? "X is taken to point east, and Y north"
                     : "X is taken to point north, and Y east",
             linear ? ". --x-feed says where X points" : "")});
  } else if (!east) {
    doubt_x_north(description);
  }
  return east;
} catch (const std::exception& error) {
  // An unpolarised model needs none of this.
  const std::string fault = fmt::format("the feeds' angles cannot be read ({})", error.what());
  if (by_pyuvdata) {
    description.odd_feeds = fault;
  } else {
    description.polarisation_doubts.push_back(
        {"QUV", warning("feed-angles", "{}, and are not applied", fault)});
  }
  return false;
}

}  // namespace

void warn_of_beam_offset(const Table& set, Description& description) {
  double largest = 0;
  if_readable([&] {
    const auto folder = set.subtable("FEED");
    if (!folder) return;
    const Table feeds = Table::open(*folder);
    const Column column = feeds["BEAM_OFFSET"];
    const double to_radians = column.factor_to("rad");
    for (std::size_t row = 0; row < feeds.rows(); ++row) {
      if (!column.is_defined(row)) continue;
      for (const double offset : column.numbers(row)) {
        largest = std::fmax(largest, std::abs(offset) * to_radians);
      }
    }
  });
  if (largest == 0) return;
  description.warnings.push_back(warning(
      "beam-offset",
      "BEAM_OFFSET in FEED is up to {:.3g} degrees, and is not applied. ASKAP's data are phased to "
      "the beam and not to PHASE_DIR, which misplaces every source; run FixMS on such a set first",
      largest / degree));
}

SetConvention interpret_correlations(const Table& set, bool pyuvdata_in_history,
                                     std::optional<XFeed> x_feed, Description& description) {
  using enum Correlation;
  const std::vector<std::string> flip = set.keyword("pyuvdata_flip_conj");
  const bool by_pyuvdata =
      pyuvdata_in_history || !flip.empty() || !set.keyword("pyuvdata_xorient").empty();
  const bool conjugated =
      flip.empty() ? !by_pyuvdata : flip.front() == "true" || flip.front() == "1";
  const std::optional<bool> given_east = given_x_east(x_feed, description);
  if (!has_label(description.setups, rr, yy)) return {.unconjugated = !conjugated};
  const bool east = given_east ? *given_east : read_orientation(set, by_pyuvdata, description);
  for (SpectralSetup& setup : description.setups) {
    for (Correlation& correlation : setup.correlations) {
      if (east) correlation = with_x_and_y_swapped(correlation);
      if (!conjugated) correlation = with_cross_hands_swapped(correlation);
    }
  }

  // A user who says where X points needs no warning of that. With X east and no conjugation, V is
  // negated twice.
  const bool written_east = east && !given_east;
  std::string negated = written_east ? "Q" : "";
  if (!conjugated && has_label(description.setups, rl, lr)) negated += 'U';
  if (written_east == conjugated && has_label(description.setups, xy, yx)) negated += 'V';
  const std::string_view how = conjugated ? "with X pointing east"
                               : written_east
                                   ? "with X pointing east, and without conjugating the data"
                                   : "without conjugating the data";
  for (const char parameter : negated) {
    description.polarisation_doubts.push_back(
        {{parameter},
         warning("polarisation-sign",
                 "pyuvdata wrote it {0}, so {1} has the opposite sign to WSClean's; that is "
                 "right for the true sky, but negate {1} in a model that WSClean or CASA made "
                 "from this set",
                 how, parameter)});
  }
  return {east, !conjugated};
}

}  // namespace skymodel::io::ms
