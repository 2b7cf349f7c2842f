#pragma once

#include <vector>

#include "io/hdf5/dataset.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/uvh5/feeds.hpp"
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
  AntennaIndex antenna_index;
};

/// Reads the header, and checks it against the shapes of the data.
Header read_header(hid_t file);

/// What a correlation holds in skymodel's convention. UVH5's cross-hands are the conjugates of the
/// usual ones, which for a sky model is the same as swapping them.
Correlation meaning_of(Correlation label, bool x_points_east);

}  // namespace skymodel::io::uvh5
