#pragma once

#include <vector>

#include "io/fits/fits_file.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/uvfits/frequencies.hpp"
#include "io/visibilities/uvfits/tables.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvfits {

/// A random parameter. One that is named twice is the sum of its two parts.
struct Parameter {
  struct Part {
    std::size_t index;
    double scale;
    double zero;
  };

  /// `group` holds the stored numbers of one row.
  template <typename Numbers>
  double of(const Numbers& group) const {
    double value = 0;
    for (const Part& part : parts) value += group[part.index] * part.scale + part.zero;
    return value;
  }

  explicit operator bool() const { return !parts.empty(); }

  std::vector<Part> parts;
};

/// Where things are in a row, counted in stored numbers.
struct Layout {
  std::size_t row_bytes() const { return row_numbers * number_bytes; }

  std::size_t data_start = 0;  ///< Of the first row, in bytes from the start of the file.
  std::size_t number_bytes = 0;
  std::size_t row_numbers = 0;
  Parameter u, v, w;  ///< In seconds.
  Parameter baseline, first_antenna, second_antenna, subarray, source, frequency_id;
  Parameter date;                            ///< A Julian Date, in the file's time system.
  Parameter interval;                        ///< In seconds.
  double rotation = 0;                       ///< Of u and v, in radians: CROTA of the DEC axis.
  std::vector<std::size_t> channel_offsets;  ///< For every channel of every IF.
  std::size_t correlation_stride = 0;
  bool has_weights = false;
};

struct Header {
  /// The first one stands for any that has no AIPS AN table.
  const Subarray& subarray(double number) const;
  /// Of its frequencies from the first subarray's, which are those of the FREQ axis.
  double offset_of(const Subarray& subarray) const;

  /// Its fields are all that the file lists, with no rows counted. Its one setup has correlations
  /// but no channels, since those depend on the rows.
  Description description;
  Layout layout;
  AntennaIndex antenna_index;
  std::vector<Subarray> subarrays;
  Frequencies frequencies;
};

Header read_header(FitsFile& fits, std::optional<XFeed> x_feed);

/// Says what the correlations hold, and what is odd or doubtful about the feeds. The header must
/// have its subarrays.
void read_feeds(FitsFile& fits, bool by_pyuvdata, std::optional<XFeed> x_feed, Header& header);

}  // namespace skymodel::io::uvfits
