
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/list/format.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

double number_in(const ListRow& row, ListField field, double if_empty = 0) {
  return row[field].empty() ? if_empty : parse_value(row[field], to_string(field));
}

bool truth_in(const ListRow& row, ListField field, bool if_empty) {
  if (row[field].empty()) return if_empty;
  const std::string word = lower_case(row[field]);
  if (is_one_of(word, {"true", "t", "yes", "1"})) return true;
  if (is_one_of(word, {"false", "f", "no", "0"})) return false;
  fail(ErrorKind::input, "{} is {}; it must be true or false", to_string(field), quote(row[field]));
}

/// Rounding may take an angle just past a full turn, or past a pole.
constexpr double most_ra = 6.3;
constexpr double most_dec = 1.6;

/// `parts` are the fields for hours, degrees, minutes and seconds.
double angle_in_parts(const ListRow& row, ListField whole, const std::array<ListField, 4>& parts) {
  const ListField first = row[parts[0]].empty() ? parts[1] : parts[0];
  if (row[first].empty()) fail(ErrorKind::input, "{} is missing", to_string(whole));
  const auto sixtieths = [&](ListField field) {
    const double value = number_in(row, field);
    if (std::isfinite(value) && (value < 0 || value > 60)) {
      fail(ErrorKind::input,
           "{} is {}; it must be from 0 to 60, and a minus goes on {}, even as -0",
           to_string(field), quote(row[field]), to_string(first));
    }
    return value;
  };
  const double leading = number_in(row, first);
  const double size = (std::abs(leading) + sixtieths(parts[2]) / 60 + sixtieths(parts[3]) / 3600) *
                      (first == parts[0] ? hour : degree);
  if (whole == ListField::ra && std::isfinite(size) && size >= most_ra) {
    fail(ErrorKind::input,
         "{} is {}, which makes more than a full turn; Rah is hours, and Rad degrees",
         to_string(first), quote(row[first]));
  }
  return std::copysign(size, leading);
}

/// From its own field, or else from `parts`.
double angle_in(const ListRow& row, ListField whole, const std::array<ListField, 4>& parts) {
  const std::string_view text = row[whole];
  if (text.empty()) return angle_in_parts(row, whole, parts);
  const bool is_dec = whole == ListField::dec;
  if (is_dec && contains(text, ":")) {
    fail(ErrorKind::input, "Dec is {}, and colons would mean hours; write it as +33.09.35.1",
         quote(text));
  }
  const auto angle = to_list_angle(text);
  if (angle && std::abs(*angle) < (is_dec ? most_dec : most_ra)) return *angle;
  // NaN and a Dec past a pole make an invalid component. A large bare number means a wrong unit.
  const auto bare = to_value(text);
  if (bare && !std::isfinite(*bare)) return *bare;
  if (angle && is_dec && !bare) return *angle;
  fail(
      ErrorKind::input,
      "{} is {}, which is not an angle on the sky. A bare number is radians; other spellings are "
      "33.16deg, +33.09.35.1 in degrees and 01:37:41.3 in hours, with minutes and seconds up to 60",
      to_string(whole), quote(text));
}

Direction direction_in(const ListRow& row) {
  using enum ListField;
  const auto frame = row[ref_type].empty() ? Frame::j2000 : to_frame(row[ref_type]);
  if (!frame) {
    fail(ErrorKind::unsupported, "RefType is {}; skymodel knows only J2000 and B1950",
         quote(row[ref_type]));
  }
  return {angle_in(row, ra, {rah, rad, ram, ras}), angle_in(row, dec, {dech, decd, decm, decs}),
          *frame};
}

Spectrum spectrum_in(const ListRow& row) {
  using enum ListField;
  std::string_view list = enclosed_by("[]", row[spectral_index]).value_or(row[spectral_index]);
  if (list.empty()) return {};

  const bool logarithmic = truth_in(row, logarithmic_si, true);
  Spectrum spectrum = {logarithmic ? SpectralLaw::logarithmic : SpectralLaw::polynomial,
                       number_in(row, reference_frequency)};
  // A spreadsheet splits the brackets into cells, and saves them with its own separator.
  const char separator = contains(list, ";") ? ';' : contains(list, ",") ? ',' : '\t';
  spectrum.terms.reserve(std::ranges::count(list, separator) + 1);
  // The list's logarithms are to base 10.
  for (double scale = 1;; scale /= logarithmic ? std::numbers::ln10 : 1) {
    const std::size_t end = list.find(separator);
    spectrum.terms.push_back(scale * parse_value(trim(list.substr(0, end)), "a spectral term"));
    if (end >= list.size() - 1) break;
    list.remove_prefix(end + 1);
  }
  if (std::ranges::count(spectrum.terms, 0) == std::ssize(spectrum.terms)) return {};
  return spectrum;
}

Shape shape_in(const ListRow& row) {
  using enum ListField;
  const std::string kind = lower_case(row[type]);
  if (kind.empty() || kind == "point") return {};
  if (kind != "gaussian") {
    fail(ErrorKind::unsupported, "Type is {}; skymodel predicts POINT and GAUSSIAN from a list",
         quote(row[type]));
  }
  return {ShapeKind::gaussian, number_in(row, major_axis, 1) * arcsecond,
          number_in(row, minor_axis, 1) * arcsecond, number_in(row, orientation, 1) * degree,
          truth_in(row, orientation_is_absolute, false)};
}

/// I at `wavelength`, over I at the reference frequency.
double spectral_factor_at(double wavelength, const Component& component) {
  const Spectrum& spectrum = component.spectrum;
  if (spectrum.terms.empty()) return 1;
  const bool logarithmic = spectrum.law == SpectralLaw::logarithmic;
  const double ratio = speed_of_light / wavelength / spectrum.reference_frequency;
  const double x = logarithmic ? std::log(ratio) : ratio - 1;
  double series = 0;
  for (std::size_t k = spectrum.terms.size(); k-- > 0;) series = (series + spectrum.terms[k]) * x;
  const double factor = logarithmic ? std::exp(series) : 1 + series / component.flux.i;
  if (wavelength == 0 || factor == 0 || std::isinf(factor)) {
    fail(ErrorKind::input,
         "Q and U keep their ratio to I, but the spectrum gives no such ratio between "
         "ReferenceFrequency and a ReferenceWavelength of {} m; give PolarizedFraction and "
         "PolarizationAngle",
         wavelength);
  }
  return factor;
}

/// Q + iU, with the size that it has at the reference frequency and the angle at zero wavelength.
std::complex<double> linear_polarisation_in(const ListRow& row, const Component& component) {
  using enum ListField;
  const auto turn = [](double angle) { return std::exp(std::complex(0.0, 2 * angle)); };
  const std::complex stated(component.flux.q, component.flux.u);
  const double fraction = number_in(row, polarized_fraction);
  const double angle = number_in(row, polarization_angle);
  double wavelength = number_in(row, reference_wavelength);
  if (fraction != 0) {
    if (stated != 0.0) {
      fail(ErrorKind::input, "give Q and U, or PolarizedFraction and PolarizationAngle, not both");
    }
    if (std::isfinite(fraction) && std::abs(fraction) > 1 + 1e-9) {
      fail(ErrorKind::input, "PolarizedFraction is {}; it is at most 1, and not a percentage",
           fraction);
    }
    if (std::abs(wavelength) > 0) {
      fail(ErrorKind::input,
           "ReferenceWavelength is {}, but PolarizationAngle is at zero wavelength; give Q and U",
           wavelength);
    }
    return fraction * component.flux.i * turn(angle);
  }
  if (stated == 0.0) return 0;

  const double rm = number_in(row, rotation_measure);
  if (rm == 0 && wavelength == 0) return stated;
  if (!row[reference_wavelength].empty()) {
    if (wavelength < 0) {
      fail(ErrorKind::input, "ReferenceWavelength is {} m; it cannot be negative", wavelength);
    }
    return stated / spectral_factor_at(wavelength, component) * turn(-rm * wavelength * wavelength);
  }
  const double frequency = number_in(row, reference_frequency);
  if (frequency <= 0) {
    fail(ErrorKind::input,
         "Q and U with a RotationMeasure need a ReferenceFrequency or a ReferenceWavelength");
  }
  wavelength = speed_of_light / frequency;
  return stated * turn(-rm * wavelength * wavelength);
}

}  // namespace

Component component_in(const ListRow& row) {
  using enum ListField;
  Component component = {
      .position = {.origin = direction_in(row)},
      .flux = {number_in(row, i, 1), number_in(row, q), number_in(row, u), number_in(row, v)},
      .spectrum = spectrum_in(row),
      .shape = shape_in(row),
      .name = std::string(row[name]),
      .patch = std::string(row[patch])};
  const std::complex<double> linear = linear_polarisation_in(row, component);
  component.flux.q = linear.real();
  component.flux.u = linear.imag();
  component.spectrum.rotation_measure = number_in(row, rotation_measure);
  return component;
}

}  // namespace skymodel::io
