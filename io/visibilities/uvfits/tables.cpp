#include "io/visibilities/uvfits/tables.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvfits/table.hpp"

namespace skymodel::io::uvfits {
namespace {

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
  constexpr std::array mounts = {alt_az,        equatorial,   unknown,         x_y,
                                 nasmyth_right, nasmyth_left, waveguide_right, waveguide_left};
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

/// By the selected AIPS AN. DATUTC is the data's time less UTC, and IATUTC atomic time less UTC.
double seconds_ahead_of_utc(const FitsFile& fits) try {
  const auto system = fits.text(fits.text("TIMSYS") ? "TIMSYS" : "TIMESYS");
  if (lower_case(system.value_or("")) == "utc") return 0;
  const bool atomic = system == "IAT" || system == "TAI";
  if (const double seconds = atomic ? fits.number("IATUTC").value_or(0) : 0; seconds != 0) {
    return seconds;
  }
  return fits.number("DATUTC").value_or(system && !(atomic && fits.number("IATUTC")) ? NAN : 0);
} catch (const Error&) {
  return NAN;
}

}  // namespace

std::vector<Subarray> read_subarrays(FitsFile& fits, bool by_pyuvdata,
                                     std::vector<Antenna>& antennas, AntennaIndex& index) {
  std::vector<Subarray> subarrays;
  for (int hdu = 2; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    if (fits.text("EXTNAME") != "AIPS AN") continue;
    Subarray& it =
        subarrays.emplace_back(Subarray{.hdu = hdu,
                                        .antennas = {antennas.size(), 0},
                                        .seconds_ahead_of_utc = seconds_ahead_of_utc(fits)});
    if_readable([&] { it.frequency = std::max(0.0, fits.number("FREQ").value_or(0)); });
    if_readable([&] {
      it.number = fits.number("EXTVER").value_or(1);
      const Table table(fits, "AIPS AN", hdu);
      for (long long row = 1; row <= table.rows() && antennas.size() < most_listed_antennas;
           ++row) {
        index.add(antenna_key(it.number, table.number("NOSTA", row)));
        antennas.push_back(read_antenna(fits, table, row, by_pyuvdata));
        it.antennas.count += 1;
      }
    });
  }
  std::ranges::stable_sort(subarrays, {}, &Subarray::number);
  return subarrays;
}

std::optional<Warning> unapplied_tables(FitsFile& fits) {
  std::vector<std::string> found;
  for (const char* kind : {"CL", "SN", "BP", "BL", "PD", "PO", "CH"}) {
    const std::string name = fmt::format("AIPS {}", kind);
    if_readable([&] {
      if (Table(fits, name).rows() > 0) found.push_back(name);
    });
  }
  if (found.empty()) return {};
  return warning("unapplied-tables",
                 "its tables {} are not applied, so the model meets the data as they are stored; "
                 "if they hold the calibration, apply it first with AIPS's SPLIT or SPLAT",
                 fmt::join(found, ", "));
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
