#pragma once

#include <vector>

#include "io/fits/fits_file.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/visibility_file.hpp"

// The AIPS tables that follow the visibilities. Each function leaves another HDU selected.

namespace skymodel::io::uvfits {

struct Window {
  double offset;  ///< From the FREQ axis's value.
  double step;    ///< From one channel to the next.
};

/// From AIPS FQ, which a file with one IF may lack.
std::vector<Window> read_windows(FitsFile& fits, std::size_t windows, std::size_t channels,
                                 double axis_step);

/// From AIPS SU, in order of id. Empty if there is none.
std::vector<Field> read_sources(FitsFile& fits, const std::string& system);

/// Each subarray numbers its own antennas.
inline std::int64_t antenna_key(double subarray, double number) {
  return std::llround(std::max(subarray, 1.0) * 0x1p32 + number);
}

/// From every AIPS AN table in turn, one for each subarray. They are indexed by antenna_key().
void read_antennas(FitsFile& fits, bool by_pyuvdata, std::vector<Antenna>& antennas,
                   AntennaIndex& index);

/// POLAA in AIPS AN, in degrees: 0 if there is none, and NaN if antennas differ. Empty if it is
/// only pyuvdata's filler, which was 90 for every array until it began to write HASFEED.
std::optional<double> read_feed_angle(FitsFile& fits, bool by_pyuvdata);

/// How many seconds the data's times are ahead of UTC, by AIPS AN. NaN if that is damaged.
double read_time_offset(FitsFile& fits);

/// `ra` and `dec` are in degrees. `system` is RADESYS in lower case, and may be empty.
Field sidereal_field(int id, std::string name, double ra, double dec, double equinox,
                     const std::string& system);

/// In degrees, in the frame of the field's centre.
void set_pointing(Field& field, double ra, double dec);

}  // namespace skymodel::io::uvfits
