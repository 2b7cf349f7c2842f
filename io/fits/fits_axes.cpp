#include "io/fits/fits_axes.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// EQUINOX replaced EPOCH, and some programs write either as text.
std::optional<double> read_equinox(const FitsFile& fits) {
  const char* keyword = fits.text("EQUINOX") ? "EQUINOX" : "EPOCH";
  if (fits.text(keyword) == "J2000") return 2000;
  if (fits.text(keyword) == "B1950") return 1950;
  return fits.number(keyword);
}

Frame read_frame(const FitsFile& fits, Warnings& warnings) {
  const auto system = fits.text(fits.text("RADESYS") ? "RADESYS" : "RADECSYS");
  const auto equinox = read_equinox(fits);
  if (!system && !equinox) {
    warnings.push_back(warning("assumed-frame",
                               "the image states no frame or equinox, so it was taken as J2000."));
  }
  if (system == "ICRS") return Frame::j2000;
  if (system.value_or("FK5") == "FK5" && equinox.value_or(2000) == 2000) return Frame::j2000;
  if (system.value_or("FK4") == "FK4" && equinox.value_or(1950) == 1950) return Frame::b1950;
  fail(ErrorKind::unsupported, "the image's frame is {}{}; convert it to J2000, ICRS or B1950",
       system ? quote(*system) : "equatorial",
       equinox ? fmt::format(" at equinox {}", *equinox) : "");
}

double scale_of_axis(const FitsFile& fits, int axis,
                     std::optional<double> (*scale_of)(std::string_view), std::string_view usual) {
  const auto unit = fits.text(fmt::format("CUNIT{}", axis));
  if (const auto scale = scale_of(unit ? *unit : usual)) return *scale;
  fail(ErrorKind::unsupported, "CUNIT{} is {}; convert that axis to {}", axis,
       quote(unit.value_or("")), usual);
}

}  // namespace

std::optional<double> hertz_in(std::string_view unit) {
  double hertz = 1;
  for (const std::string_view known : {"hz", "khz", "mhz", "ghz"}) {
    if (lower_case(unit) == known) return hertz;
    hertz *= 1000;
  }
  return {};
}

std::optional<double> degrees_in(std::string_view unit) {
  const std::string name = lower_case(unit);
  if (is_one_of(name, {"deg", "degree", "degrees"})) return 1;
  if (is_one_of(name, {"rad", "radian", "radians"})) return 1 / degree;
  return {};
}

double hertz_per_unit(const FitsFile& fits, int axis) {
  return scale_of_axis(fits, axis, hertz_in, "Hz");
}

double degrees_per_unit(const FitsFile& fits, int axis) {
  return scale_of_axis(fits, axis, degrees_in, "deg");
}

bool is_eht_imaging(const FitsFile& fits) {
  return !fits.text("CRVAL1") && !fits.text("CRVAL2") && fits.text("OBSRA") && fits.text("OBSDEC");
}

double reference_value(const FitsFile& fits, int axis, std::string_view unit) {
  const auto stated = fits.text(fmt::format("CUNIT{}", axis));
  if (stated && !lower_case(*stated).starts_with(lower_case(unit))) {
    fail(ErrorKind::unsupported, "CUNIT{} is {}; convert that axis to {}", axis, quote(*stated),
         unit);
  }
  if (const auto value = fits.number(fmt::format("CRVAL{}", axis))) return *value;
  fail(ErrorKind::input, "the image has no CRVAL{}; restore it in the header", axis);
}

Direction read_reference_direction(const FitsFile& fits, Warnings& warnings) {
  const auto angle = [&](int axis, const char* stand_in) {
    return degree * (is_eht_imaging(fits) ? fits.number(stand_in).value_or(0)
                                          : reference_value(fits, axis, "deg"));
  };
  const Direction direction = {angle(1, "OBSRA"), angle(2, "OBSDEC"), read_frame(fits, warnings)};
  at_place("the image's centre", [&] { validate(direction); });
  return direction;
}

Correlation correlation_of(double code) {
  for (const int known : {1, 2, 3, 4, -1, -2, -5, -6}) {
    if (code == known) return correlation_of_code(known);
  }
  const bool cross_hand = code == -3 || code == -4 || code == -7 || code == -8;
  fail(ErrorKind::unsupported,
       "the STOKES axis is {}, {}; use a model of I, Q, U, V, RR, LL, XX or YY", code,
       cross_hand ? "a cross-hand" : "which is no Stokes parameter");
}

std::optional<Correlation> correlation_on_card(const FitsFile& fits) {
  const std::string name = fits.text("STOKES").value_or("");
  const auto is_axis = [&](const std::string& keyword) {
    return keyword.starts_with("CTYPE") && fits.text(keyword) == "STOKES";
  };
  if (name.empty() || std::ranges::any_of(fits.keywords(), is_axis)) return {};
  if (const auto code = to_number(name)) return correlation_of(*code);
  for (const int code : {1, 2, 3, 4, -1, -2, -5, -6}) {
    const Correlation correlation = correlation_of_code(code);
    if (lower_case(to_string(correlation)) == lower_case(name)) return correlation;
  }
  fail(ErrorKind::unsupported, "the card STOKES is {}; use a model of I, Q, U, V, RR, LL, XX or YY",
       quote(name));
}

}  // namespace skymodel::io
