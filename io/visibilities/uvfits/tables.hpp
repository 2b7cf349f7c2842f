#pragma once

#include <vector>

#include "io/fits/fits_file.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/visibility_file.hpp"

// The AIPS tables that follow the visibilities. Each function leaves another HDU selected.

namespace skymodel::io::uvfits {

/// From AIPS SU, in order of id. Empty if there is none.
std::vector<Field> read_sources(FitsFile& fits, const std::string& system);

/// What one AIPS AN table says of the rows that belong to it.
struct Subarray {
  double number = 1;
  int hdu = 0;
  IndexRange antennas = {};         ///< In the list of all subarrays' antennas.
  double frequency = 0;             ///< FREQ, or 0 if it has none.
  double seconds_ahead_of_utc = 0;  ///< NaN if that is unknown.
};

/// Each subarray numbers its own antennas.
inline std::int64_t antenna_key(double subarray, double number) {
  return std::llround(std::max(subarray, 1.0) * 0x1p32 + number);
}

/// In order of number. Their antennas are added to `antennas`, and indexed by antenna_key().
std::vector<Subarray> read_subarrays(FitsFile& fits, bool by_pyuvdata,
                                     std::vector<Antenna>& antennas, AntennaIndex& index);

/// Names the tables that AIPS would apply on reading the data.
std::optional<Warning> unapplied_tables(FitsFile& fits);

/// `ra` and `dec` are in degrees. `system` is RADESYS in lower case, and may be empty.
Field sidereal_field(int id, std::string name, double ra, double dec, double equinox,
                     const std::string& system);

/// In degrees, in the frame of the field's centre.
void set_pointing(Field& field, double ra, double dec);

}  // namespace skymodel::io::uvfits
