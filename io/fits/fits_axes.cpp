#include "io/fits/fits_axes.hpp"

#include <algorithm>
#include <array>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::array model_codes = {1, 2, 3, 4, -1, -2, -5, -6};
constexpr std::array cross_hand_codes = {-3, -4, -7, -8};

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
  if (const auto scale = scale_of(unit && !unit->empty() ? *unit : usual)) return *scale;
  fail(ErrorKind::unsupported, "CUNIT{} is {}; convert that axis to {}", axis,
       quote(unit.value_or("")), usual);
}

}  // namespace

std::optional<double> hertz_in(std::string_view unit) {
  std::string name = lower_case(unit);
  std::erase_if(name, [](char c) { return contains(" ^*().", {&c, 1}); });
  if (is_one_of(name, {"hz", "hertz", "s-1", "sec-1", "1/s", "1/sec", "/s"})) return 1;
  if (is_one_of(name, {"khz", "kilohertz"})) return 1e3;
  if (is_one_of(name, {"mhz", "megahertz"})) return 1e6;
  if (is_one_of(name, {"ghz", "gigahertz"})) return 1e9;
  return {};
}

std::optional<double> degrees_in(std::string_view unit) {
  const std::string name = lower_case(unit);
  if (is_one_of(name, {"deg", "deg.", "degs", "degree", "degrees"})) return 1;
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

bool is_by_radio_imager(const FitsFile& fits) {
  const auto is_imager = [](std::string_view word) {
    return word.starts_with("aips") ||
           is_one_of(word, {"wsclean", "obit", "difmap", "miriad", "ddfacet"});
  };
  for (const char* keyword : {"ORIGIN", "CREATOR"}) {
    const std::string writer = lower_case(fits.text(keyword).value_or(""));
    if (std::ranges::any_of(split_words(writer, " :,/-"), is_imager)) return true;
  }
  // AIPS starts cards of the history with its name, and WSClean with its command line.
  return is_eht_imaging(fits) || std::ranges::any_of(fits.history(), [&](const std::string& card) {
           const std::string line = lower_case(card);
           const auto words = split_words(line, " :");
           return words.size() > 1 && is_imager(words[1]);
         });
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

double frequency_on_card(const FitsFile& fits) {
  const double hertz = to_number(fits.text("FREQ").value_or("")).value_or(0);
  return hertz >= 1e6 && hertz <= limits::frequency_hz ? hertz : 0;
}

bool is_model_code(double code) {
  return std::ranges::count(model_codes, code) > 0;
}

Correlation correlation_of(double code) {
  if (is_model_code(code)) return correlation_of_code(static_cast<int>(code));
  const bool cross_hand = std::ranges::count(cross_hand_codes, code) > 0;
  fail(ErrorKind::unsupported,
       "the STOKES axis is {}, {}; use a model of I, Q, U, V, RR, LL, XX or YY", code,
       cross_hand ? "a cross-hand" : "which is no Stokes parameter");
}

Correlation correlation_on_card(const FitsFile& fits, Warnings& warnings) {
  const std::string name = fits.text("STOKES").value_or("");
  const auto is_axis = [&](const std::string& keyword) {
    return keyword.starts_with("CTYPE") && fits.text(keyword) == "STOKES";
  };
  if (name.empty() || std::ranges::any_of(fits.keywords(), is_axis)) return Correlation::i;
  const auto is_named = [&](int code) {
    return to_number(name) == code ||
           lower_case(to_string(correlation_of_code(code))) == lower_case(name);
  };
  const auto* const known = std::ranges::find_if(model_codes, is_named);
  if (known != model_codes.end()) return correlation_of_code(*known);
  if (std::ranges::any_of(cross_hand_codes, is_named)) {
    fail(ErrorKind::unsupported,
         "the card STOKES is {}, a cross-hand; use a model of I, Q, U, V, RR, LL, XX or YY",
         quote(name));
  }
  warnings.push_back(warning("assumed-keyword",
                             "the card STOKES is {}, which is not one Stokes parameter, so the "
                             "model is taken as I; set it to I, Q, U or V",
                             quote(name)));
  return Correlation::i;
}

}  // namespace skymodel::io
