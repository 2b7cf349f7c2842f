#pragma once

#include <string>
#include <vector>

#include "io/hdf5/dataset.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

inline const std::string visdata_path = "Data/visdata";
inline const std::string flags_path = "Data/flags";
inline const std::string weights_path = "Data/nsamples";
inline const std::string history_path = "Header/history";
inline const std::string times_path = "Header/time_array";
inline const std::string intervals_path = "Header/integration_time";

/// Where a setup lies in the data arrays.
struct SetupPlace {
  std::size_t window = 0;  ///< On the window axis, which only the old 4-D shape has.
  std::size_t first_channel = 0;
};

struct Header {
  Description description;
  std::vector<SetupPlace> places;  ///< One for each setup.
  /// int32 counts are held in double too, since float would round those above 2^24.
  bool in_double = false;
  bool integer = false;
  bool times_in_utc = true;  ///< Other times are left unknown.
  AntennaIndex antenna_index;
};

/// Reads the header, and checks it against the shapes of the data.
Header read_header(hid_t file, std::optional<XFeed> x_feed);

/// What a correlation holds in skymodel's convention. UVH5's cross-hands are the conjugates of the
/// usual ones, which for a sky model is the same as swapping them.
Correlation meaning_of(Correlation label, bool x_points_east);

struct Feeds {
  FeedLayout layout = FeedLayout::plain;
  bool x_points_east = false;
  /// The angles of all antennas, or else of each in antenna_numbers. A plain layout applies none.
  std::optional<Antenna::FeedAngles> shared = {};
  std::vector<Antenna::FeedAngles> by_antenna = {};
};

/// From `x_feed`, or else `feed_angle`, or else `x_orientation`. With none, X points north. It
/// notes what is odd or doubtful in `description`, which must have its setups and telescope.
Feeds read_feeds(hid_t file, std::optional<XFeed> x_feed, Description& description);

/// Fills in the antennas and their index. The header must have its site.
void read_antennas(hid_t file, const Feeds& feeds, Header& header);

inline const std::string field_ids_path = "Header/phase_center_id_array";

/// The phase centres that have rows, in order of id.
std::vector<Field> read_fields(hid_t file, std::size_t rows);

/// Where `id` is in the result of read_fields().
std::size_t index_of_field(const std::vector<Field>& fields, std::int64_t id);

}  // namespace skymodel::io::uvh5
