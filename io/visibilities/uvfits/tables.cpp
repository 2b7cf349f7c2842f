#include "io/visibilities/uvfits/tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io::uvfits {
namespace {

/// The first extension of a name, from the HDU `first` on. Rows count from 1.
class Table {
 public:
  Table(FitsFile& fits, std::string name, int first = 2) : fits_(fits), name_(std::move(name)) {
    for (hdu_ = first; hdu_ <= fits.hdu_count(); ++hdu_) {
      fits.select(hdu_);
      if (fits.text("EXTNAME") != name_) continue;
      columns_ = fits.columns();
      rows_ = fits.row_count();
      return;
    }
  }

  /// Beyond the last if there is no such table.
  int hdu() const { return hdu_; }
  long long rows() const { return rows_; }
  bool has(std::string_view name) const {
    return std::ranges::count(columns_, name, &FitsColumn::name) > 0;
  }

  /// Zeros, if the column is not there.
  std::vector<double> optional_numbers(std::string_view name, long long row) const {
    return has(name) ? numbers(name, row, column(name).repeat) : std::vector<double>(1);
  }

  std::vector<double> numbers(std::string_view name, long long row, std::size_t count) const {
    const FitsColumn& found = column(name);
    if (!found.numeric || static_cast<std::size_t>(found.repeat) != count) {
      fail(ErrorKind::input, "{} in {} must hold {} numbers a row", name, name_, count);
    }
    std::vector<double> values(count);
    if (count > 0) fits_.read(found, row, values);
    return values;
  }

  double number(std::string_view name, long long row) const { return numbers(name, row, 1)[0]; }
  std::string text(std::string_view name, long long row) const {
    return fits_.read_text(column(name), row);
  }

 private:
  const FitsColumn& column(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name, &FitsColumn::name);
    if (found == columns_.end()) fail(ErrorKind::input, "{} has no column {}", name_, name);
    return *found;
  }

  FitsFile& fits_;
  std::string name_;
  std::vector<FitsColumn> columns_;
  long long rows_ = 0;
  int hdu_ = 0;
};

bool any_set(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return std::abs(value) > 0; });
}

/// STABXYZ are ITRF positions if the array's centre is zero. Otherwise they are offsets from it,
/// on axes that are turned about the pole until x is in the centre's meridian.
Vector3 antenna_position(const FitsFile& fits, const std::vector<double>& stored) {
  if (fits.text("XYZHAND") == "LEFT") return {};
  const std::complex centre(fits.number("ARRAYX").value_or(0), fits.number("ARRAYY").value_or(0));
  const auto equatorial = centre + std::complex(stored[0], stored[1]) *
                                       (centre == 0.0 ? 1.0 : centre / std::abs(centre));
  return position_on_earth(
      {equatorial.real(), equatorial.imag(), fits.number("ARRAYZ").value_or(0) + stored[2]});
}

/// pyuvdata's MNTSTA is a filler unless HASMNT is true. Its codes 6 and 7 are fixed antennas, but
/// other writers' are beam waveguides.
Mount mount_of_code(double code, const FitsFile& fits, bool by_pyuvdata) {
  using enum Mount;
  if (fits.text("HASMNT").value_or(by_pyuvdata ? "F" : "T") == "F") return unknown;
  if (by_pyuvdata && (code == 6 || code == 7)) return fixed;
  constexpr std::array mounts = {alt_az, equatorial, unknown, x_y, nasmyth_right, nasmyth_left};
  return code >= 0 && code < mounts.size() ? mounts[static_cast<std::size_t>(code)] : unknown;
}

Antenna read_antenna(const FitsFile& fits, const Table& table, long long row, bool by_pyuvdata) {
  Antenna it;
  if_readable([&] { it.name = table.text("ANNAME", row); });
  if_readable([&] { it.position = antenna_position(fits, table.numbers("STABXYZ", row, 3)); });
  if_readable([&] { it.diameter = plausible_diameter(table.number("DIAMETER", row)); });
  if_readable([&] { it.mount = mount_of_code(table.number("MNTSTA", row), fits, by_pyuvdata); });
  if_readable([&] {
    it.feed_angles = feed_angles_of(table.text("POLTYA", row), table.number("POLAA", row) * degree,
                                    table.optional_numbers("POLAB", row).at(0) * degree);
  });
  return it;
}

}  // namespace

void read_antennas(FitsFile& fits, bool by_pyuvdata, std::vector<Antenna>& antennas,
                   AntennaIndex& index) {
  for (int hdu = 2; hdu <= fits.hdu_count(); ++hdu) {
    if_readable([&] {
      const Table table(fits, "AIPS AN", hdu);
      hdu = table.hdu();
      const double subarray = fits.number("EXTVER").value_or(1);
      for (long long row = 1; row <= table.rows() && antennas.size() < most_listed_antennas;
           ++row) {
        index.add(antenna_key(subarray, table.number("NOSTA", row)));
        antennas.push_back(read_antenna(fits, table, row, by_pyuvdata));
      }
    });
  }
}

std::vector<Window> read_windows(FitsFile& fits, std::size_t windows, std::size_t channels,
                                 double axis_step) {
  const Table table(fits, "AIPS FQ");
  if (table.rows() == 0 && windows == 1) return {{0, axis_step}};
  if (table.rows() != 1) {
    fail(table.rows() == 0 ? ErrorKind::input : ErrorKind::unsupported,
         "AIPS FQ has {} frequency set-ups, and its {} IFs need exactly one; split the file by "
         "FREQID",
         table.rows(), windows);
  }
  const auto offsets = table.numbers("IF FREQ", 1, windows);
  const auto widths = table.numbers("CH WIDTH", 1, windows);
  const auto sidebands = table.has("SIDEBAND") ? table.numbers("SIDEBAND", 1, windows) : widths;
  std::vector<Window> result(windows);
  for (std::size_t window = 0; window < windows; ++window) {
    if (channels > 1 && sidebands[window] < 0 && widths[window] > 0) {
      fail(ErrorKind::unsupported,
           "IF {} has a lower SIDEBAND and a positive CH WIDTH in AIPS FQ, so its channels could "
           "run either way",
           window + 1);
    }
    // CH WIDTH is a float. Where it is the axis's step, the header has more digits of it.
    const bool same = std::abs(widths[window] - axis_step) <= std::abs(axis_step) * 0x1p-23;
    result[window] = {offsets[window], same ? axis_step : widths[window]};
  }
  return result;
}

std::vector<Field> read_sources(FitsFile& fits, const std::string& system) {
  const Table table(fits, "AIPS SU");
  if (static_cast<std::size_t>(table.rows()) > limits::fields) {
    fail(ErrorKind::input, "AIPS SU has {} sources; the limit is {}", table.rows(), limits::fields);
  }
  std::vector<Field> fields;
  for (long long row = 1; row <= table.rows(); ++row) {
    at_place(fmt::format("AIPS SU, row {}", row), [&] {
      const double id = table.number("ID. NO.", row);
      if (!(std::abs(id) < 1e9)) fail(ErrorKind::input, "ID. NO. is {}", id);
      if (any_set(table.optional_numbers("FREQOFF", row))) {
        fail(ErrorKind::unsupported,
             "FREQOFF gives this source frequencies of its own; split the sources apart first");
      }
      Field field = sidereal_field(static_cast<int>(id), table.text("SOURCE", row),
                                   table.number("RAEPO", row), table.number("DECEPO", row),
                                   table.number("EPOCH", row), system);
      if (any_set(table.optional_numbers("PMRA", row)) ||
          any_set(table.optional_numbers("PMDEC", row))) {
        field.phasing = Phasing::moving;
        field.centre.reset();
      }
      if_readable(
          [&] { set_pointing(field, table.number("RAOBS", row), table.number("DECOBS", row)); });
      fields.push_back(std::move(field));
    });
  }
  std::ranges::sort(fields, {}, &Field::id);
  return fields;
}

std::optional<double> read_feed_angle(FitsFile& fits, bool by_pyuvdata) {
  const Table table(fits, "AIPS AN");
  const auto has_feed = table.rows() > 0 ? fits.text("HASFEED") : std::nullopt;
  if (has_feed ? *has_feed == "F" : by_pyuvdata) return {};
  if (!table.has("POLAA") || table.rows() == 0) return 0;
  const double angle = table.number("POLAA", 1);
  for (long long row = 2; row <= table.rows(); ++row) {
    if (table.number("POLAA", row) != angle) return NAN;
  }
  return angle;
}

double read_time_offset(FitsFile& fits) try {
  if (Table(fits, "AIPS AN").rows() == 0) return 0;
  const std::string system = fits.text("TIMSYS").value_or(fits.text("TIMESYS").value_or("UTC"));
  return system == "IAT" || system == "TAI" ? fits.number("IATUTC").value_or(NAN) : 0;
} catch (const Error&) {
  return NAN;
}

void set_pointing(Field& field, double ra, double dec) {
  if (field.centre)
    field.pointing = stated_pointing({ra * degree, dec * degree, field.centre->frame});
}

Field sidereal_field(int id, std::string name, double ra, double dec, double equinox,
                     const std::string& system) {
  Field field = {id, std::move(name)};
  if (equinox == -1) {
    field.frame = "apparent";  // As AIPS marks it.
  } else {
    set_centre(field, system, equinox, ra * degree, dec * degree);
  }
  return field;
}

}  // namespace skymodel::io::uvfits
