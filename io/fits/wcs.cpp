#include "io/fits/wcs.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// From "1_2", "01_02" or "001002". A letter after them marks another system of coordinates.
std::optional<std::pair<int, int>> indices_in(std::string_view text) {
  const std::size_t bar = text.find('_');
  const bool has_bar = bar != std::string_view::npos;
  if (!has_bar && text.size() != 6) return {};
  const std::string first(text.substr(0, has_bar ? bar : 3));
  const std::string second(text.substr(has_bar ? bar + 1 : 3));
  if (first.empty() || second.empty() || text.size() > 6) return {};
  if (!std::ranges::all_of(first + second, is_digit)) return {};
  return std::pair(std::stoi(first), std::stoi(second));
}

}  // namespace

PlaneVector turned(const PlaneVector& vector, double radians) {
  if (radians == 0) return vector;
  const double cosine = std::cos(radians);
  const double sine = std::sin(radians);
  return {vector[0] * cosine - vector[1] * sine, vector[0] * sine + vector[1] * cosine};
}

Wcs::Wcs(const FitsFile& fits) : fits_(fits) {
  const std::map<std::string_view, Indexed*> kinds = {{"PC", &pc_}, {"CD", &cd_}, {"PV", &pv_}};
  for (const std::string& keyword : fits.keywords()) {
    const std::string_view stem = std::string_view(keyword).substr(0, 2);
    const auto indices = indices_in(std::string_view(keyword).substr(stem.size()));
    if (!indices) continue;
    if (kinds.contains(stem)) kinds.at(stem)->emplace(*indices, keyword);
    if (stem == "A_" || stem == "B_") distortions_.push_back(keyword);  // SIP
  }
  for (const int index : {1, 2}) {
    const std::string draft = fmt::format("PROJP{}", index);
    if (fits.text(draft)) pv_.emplace(std::pair(2, index), draft);
  }
}

std::optional<double> Wcs::element(const Indexed& keywords, int i, int j) const {
  const auto found = keywords.find({i, j});
  return found == keywords.end() ? std::nullopt : fits_.number(found->second);
}

bool Wcs::has_celestial_cd() const {
  return element(cd_, 1, 1) || element(cd_, 1, 2) || element(cd_, 2, 1) || element(cd_, 2, 2);
}

// Where WCSLIB would fall back on a step of one degree or one hertz, a stated step is preferred.

std::optional<double> Wcs::celestial_step(int axis, int pixel_axis) const {
  const auto scale = fits_.number(fmt::format("CDELT{}", axis));
  if (has_celestial_cd() && !(has_pc() && scale)) return element(cd_, axis, pixel_axis).value_or(0);
  if (!scale && !element(pc_, axis, 1) && !element(pc_, axis, 2)) return {};
  return scale.value_or(1) * element(pc_, axis, pixel_axis).value_or(axis == pixel_axis ? 1 : 0);
}

std::optional<double> Wcs::own_step(int axis) const {
  const auto scale = fits_.number(fmt::format("CDELT{}", axis));
  const auto cd = element(cd_, axis, axis);
  const auto pc = element(pc_, axis, axis);
  if (cd && !(has_pc() && scale)) return cd;
  if (!scale && pc.value_or(1) == 1) return {};
  return scale.value_or(1) * pc.value_or(1);
}

double Wcs::rotation() const {
  if (has_matrix()) return 0;
  const double degrees = fits_.number("CROTA2").value_or(0);
  if (fits_.number("CROTA1") != degrees) require_value("CROTA1", 0, "skewed axes");
  return degrees * degree;
}

double Wcs::pole_rotation(double dec, bool by_radio_imager, Warnings& warnings) const {
  constexpr double undefined = 999;
  std::optional<double> longitude = element(pv_, 1, 3);
  if (!longitude) longitude = fits_.number("LONPOLE");
  if (longitude && *longitude != undefined) return std::remainder(180 - *longitude, 360) * degree;
  if (dec < 90 * degree || by_radio_imager) return 0;
  warnings.push_back(warning(
      "assumed-keyword",
      "it is centred on the north pole and has no LONPOLE, which FITS then takes as 0. If a radio "
      "imager made it, that turns it by 180 degrees: add LONPOLE = 180, or else LONPOLE = 0"));
  return pi;
}

PlaneVector Wcs::slant() const {
  return {element(pv_, 2, 1).value_or(0), element(pv_, 2, 2).value_or(0)};
}

double Wcs::reference_pixel(int axis, std::size_t length, double step, Warnings& warnings) const {
  if (const auto pixel = fits_.number(fmt::format("CRPIX{}", axis))) return *pixel;
  if (step == 0) return 0;
  const bool is_stokes = fits_.text(fmt::format("CTYPE{}", axis)) == "STOKES";
  const double value = reference_value(fits_, axis, "");
  const auto can_start_at = [&](double first) {
    const double last = first + static_cast<double>(length - 1) * step;
    return !is_stokes || (is_model_code(first) && is_model_code(last));
  };
  if (can_start_at(value) && (length == 1 || !can_start_at(value + step))) {
    warnings.push_back(
        warning("assumed-keyword",
                "it has no CRPIX{0}, and its first plane is taken to lie at CRVAL{0}; "
                "add CRPIX{0} = 1 to say so, or 0 for FITS's default",
                axis));
    return 1;
  }
  warnings.push_back(warning("assumed-keyword",
                             "it has no CRPIX{0}, which FITS takes as 0, so its first plane is one "
                             "step past CRVAL{0}; add CRPIX{0} = 1 if it is meant to lie there",
                             axis));
  return 0;
}

void Wcs::require_value(const std::string& keyword, double standard,
                        std::string_view feature) const {
  const double value = fits_.number(keyword).value_or(standard);
  if (value == standard) return;
  fail(ErrorKind::unsupported,
       "{} is {}, which means {}, and skymodel cannot place a model under it; regrid it to plain "
       "SIN, or give it as ra and dec in a text table",
       keyword, value, feature);
}

void Wcs::require_separate_axes() const {
  for (const auto& [indices, keyword] : has_pc() ? pc_ : cd_) {
    const auto [axis, along] = indices;
    if (axis == along || std::max(axis, along) <= 2) continue;
    // Nothing changes along an axis whose one plane is at its reference pixel.
    const auto of_axis = [&, along = along](std::string_view stem) {
      return fits_.number(fmt::format("{}{}", stem, along));
    };
    const bool one_plane = of_axis("ZNAXIS").value_or(of_axis("NAXIS").value_or(1)) == 1;
    if (one_plane && of_axis("CRPIX") == 1) continue;
    require_value(keyword, 0, fmt::format("that axis {} changes along axis {}", axis, along));
  }
}

void Wcs::require_regular(std::string_view projection) const {
  constexpr std::string_view distortion = "a distortion";
  for (const std::string& keyword : distortions_) require_value(keyword, 0, distortion);
  for (const char* keyword :
       {"CPDIS1", "CPDIS2", "CQDIS1", "CQDIS2", "D2IMDIS1", "D2IMDIS2", "D2IMEXT"}) {
    if (!fits_.text(keyword)) continue;
    fail(
        ErrorKind::unsupported,
        "{} means a distortion, and skymodel cannot place a model under it; regrid it to plain SIN",
        keyword);
  }
  for (const auto& [indices, keyword] : pv_) {
    const auto [axis, index] = indices;
    const bool slants = axis == 2 && (index == 1 || index == 2);
    if (axis == 1 && (index == 1 || index == 2)) {
      require_value(keyword, index == 1 ? 0 : 90, "a moved fiducial point or a distortion");
    } else if (slants && projection != "SIN") {
      require_value(keyword, 0, "a parameter that its projection does not take");
    } else if (projection == "TAN" && (axis == 2 || (axis == 1 && index > 4))) {
      require_value(keyword, 0, distortion);  // As SCAMP writes them.
    }
  }
  require_separate_axes();
}

}  // namespace skymodel::io
