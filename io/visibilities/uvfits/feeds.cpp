#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvfits/header.hpp"
#include "io/visibilities/uvfits/table.hpp"

namespace skymodel::io::uvfits {
namespace {

/// Of X or R, and of Y or L, in degrees from -180 to 180.
struct Receptors {
  bool operator==(const Receptors&) const = default;

  double first = 0;
  double second = 0;
};

constexpr Receptors x_north = {0, 90};
constexpr Receptors x_east = {90, 0};

/// Writers that know no POLAB leave it blank, or give it 0 or the angle of POLAA. eht-imaging
/// gives circular feeds 90.
Receptors receptors_in(const Table& table, long long row, bool linear) {
  const auto angle = [&](std::string_view name) {
    const double stored = table.has(name) ? table.number(name, row) : 0;
    if (std::isnan(stored) && name == "POLAB") return 0.0;
    if (!std::isfinite(stored)) fail(ErrorKind::input, "{} in AIPS AN is {}", name, stored);
    // They are floats, and may have been converted from radians.
    const double whole = std::round(stored);
    return std::remainder(std::abs(stored - whole) < 1e-4 ? whole : stored, 360);
  };
  const double a = angle("POLAA");
  const double b = angle("POLAB");
  if (!linear) return {a, b == 0 || b == 90 ? a : b};
  const bool stated = b != 0 && b != a;
  if (stated && table.has("POLTYA") && table.text("POLTYA", row) == "Y") return {b, a};
  if (stated || a == 90 || a == -90) return {a, stated ? b : 0};
  return {a, std::remainder(a + 90, 360)};
}

/// Throws unless all its antennas have the same.
Receptors receptors_of(FitsFile& fits, const Subarray& subarray, bool linear) {
  const Table table(fits, "AIPS AN", subarray.hdu);
  if (table.rows() == 0) return linear ? x_north : Receptors{};
  const Receptors receptors = receptors_in(table, 1, linear);
  for (long long row = 2; row <= table.rows(); ++row) {
    if (receptors_in(table, row, linear) == receptors) continue;
    fail(ErrorKind::unsupported, "POLAA or POLAB in AIPS AN differs between antennas");
  }
  return receptors;
}

bool has_x_on_axis(const Receptors& receptors) {
  return receptors.first == x_north.first || receptors.first == x_east.first;
}

/// Applies the angles of linear feeds: `receptors` has those of each subarray.
void turn_feeds(const std::vector<Receptors>& receptors, Header& header) {
  Description& description = header.description;
  description.feeds = FeedLayout::turned;
  for (std::size_t index = 0; index < receptors.size(); ++index) {
    const auto [x, y] = receptors[index];
    const Antenna::FeedAngles angles = {.x = x * degree, .y = y * degree};
    const auto [first, count] = header.subarrays[index].antennas;
    for (Antenna& antenna : std::span(description.antennas).subspan(first, count)) {
      antenna.feed_angles = angles;
    }
    if (index == 0) description.shared_feed_angles = angles;
    if (receptors[index] == x_north || receptors[index] == x_east) continue;

    const Warning doubt = warning(
        "feed-angles",
        "POLAA and POLAB in AIPS AN put X at {:g} and Y at {:g} degrees, and are applied; if the "
        "data were corrected for that, give --x-feed north or east",
        x, y);
    if (std::remainder(x - y + 90, 180) == 0) {
      description.polarisation_doubts.push_back({"UV", doubt});
    } else {
      description.feeds = FeedLayout::unlike;
      description.warnings.push_back(doubt);
    }
  }
}

/// Whether X points east, by POLAA and POLAB. Throws what is odd about them.
bool orient_by_angles(FitsFile& fits, Header& header) {
  Description& description = header.description;
  const bool linear = has_label(description.setups, Correlation::xx, Correlation::yy);
  std::vector<Receptors> all;
  all.reserve(header.subarrays.size());
  for (const Subarray& subarray : header.subarrays) {
    all.push_back(receptors_of(fits, subarray, linear));
  }
  const auto all_at = [&](const Receptors& angles) {
    return std::ranges::count(all, angles) == std::ssize(all);
  };
  if (all_at(linear ? x_north : Receptors{})) return false;
  if (linear && all_at(x_east)) return true;
  if (linear && std::ranges::all_of(all, has_x_on_axis)) {
    turn_feeds(all, header);
    return false;
  }
  // RR and LL do not change when all of a subarray's feeds turn together.
  if (!linear && !has_label(description.setups, Correlation::rl, Correlation::lr)) return false;
  if (!all_at(all.front())) {
    fail(ErrorKind::unsupported, "POLAA or POLAB in AIPS AN differs between subarrays");
  }
  // Such files mostly come from Measurement Sets, and must give what those give.
  description.polarisation_doubts.push_back(
      {linear ? "QUV" : "QU",
       warning("feed-angles",
               "POLAA and POLAB in AIPS AN have turned feeds, and are not applied: {}; that is "
               "right only if Q and U are meant in the feeds' frame, or the data were corrected{}",
               linear ? "X is taken to point north, and Y east" : "RL is taken as Q + iU",
               linear ? ". --x-feed says where X points" : "")});
  return false;
}

/// The same without them: by XORIENT, or else by what pyuvdata knows of the telescope.
bool orient_as_pyuvdata(FitsFile& fits, Description& description) {
  if (!has_label(description.setups, Correlation::xx, Correlation::yy)) return false;
  fits.select(1);
  if (const auto orientation = fits.text("XORIENT")) {
    if (const auto east = x_points_east_in(*orientation)) return *east;
    fail(ErrorKind::input, "XORIENT is {}, not north or east", quote(*orientation));
  }
  if (!has_x_east(description.telescope)) {
    fail(ErrorKind::input, "pyuvdata did not record which way X points, as XORIENT");
  }
  description.polarisation_doubts.push_back(
      {"QV", warning("x-feed",
                     "it has no XORIENT, so X is taken to point east, as pyuvdata does for {}; "
                     "--x-feed says where it points",
                     description.telescope)});
  return true;
}

}  // namespace

void read_feeds(FitsFile& fits, bool by_pyuvdata, std::optional<XFeed> x_feed, Header& header) {
  Description& description = header.description;
  const auto has_feed = Table(fits, "AIPS AN").rows() > 0 ? fits.text("HASFEED") : std::nullopt;
  const std::optional<bool> given_east = given_x_east(x_feed, description);
  // pyuvdata wrote a POLAA of 90 for every array, until it began to write HASFEED.
  const bool by_angles = !given_east && (has_feed ? *has_feed != "F" : !by_pyuvdata);
  bool east = given_east.value_or(false);
  try {
    if (!given_east && has_label(description.setups, Correlation::rr, Correlation::yy)) {
      east = by_angles ? orient_by_angles(fits, header) : orient_as_pyuvdata(fits, description);
    }
  } catch (const Error& error) {
    description.odd_feeds = error.what();
    if (by_angles) {
      description.polarisation_doubts.push_back(
          {"I", warning("feed-angles",
                        "{}, and the feeds are taken as plain; that is right for data that were "
                        "corrected for their angles",
                        error.what())});
    }
  }
  const bool plain = description.feeds == FeedLayout::plain;
  if (by_angles && !east && plain && !has_feed) doubt_x_north(description);

  SpectralSetup& setup = description.setups.front();
  for (const Correlation label : setup.labels) {
    setup.correlations.push_back(east ? with_x_and_y_swapped(label) : label);
  }
  if (by_angles && !east) return;
  for (Antenna& antenna : description.antennas) antenna.feed_angles = {};
}

}  // namespace skymodel::io::uvfits
