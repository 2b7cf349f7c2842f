#include "io/sky/aips/cc_image.hpp"

#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view facet = "a shifted facet";

[[noreturn]] void refuse_geometry(std::string_view keyword, double value,
                                  std::string_view feature) {
  fail(ErrorKind::unsupported,
       "{} is {}, which means {}, and skymodel cannot place components under it; give their "
       "positions as ra and dec in a text table",
       keyword, value, feature);
}

/// AIPS keeps a facet's shift in a card "HISTORY AIPS   IMAGE ITYPE=2 XPOFF= 0.0 YPOFF= 0.0".
void require_no_shift_in_history(const FitsFile& fits) {
  for (const std::string& card : fits.history()) {
    const auto words = split_words(card, " =");
    if (words.size() < 3 || words[1] != "AIPS" || words[2] != "IMAGE") continue;
    for (std::size_t index = 3; index + 1 < words.size(); ++index) {
      if (words[index] != "XPOFF" && words[index] != "YPOFF") continue;
      const std::string keyword = fmt::format("the history's {}", words[index]);
      const double shift = parse_number(words[index + 1], keyword);
      if (shift != 0) refuse_geometry(keyword, shift, facet);
    }
  }
}

void require_plain_sin_projection(const FitsFile& fits, const Wcs& wcs) {
  const std::string first = fits.text("CTYPE1").value_or("");
  const std::string second = fits.text("CTYPE2").value_or("");
  if (first != "RA---SIN" || second != "DEC--SIN") {
    fail(ErrorKind::unsupported,
         "the image's axes are {} and {}, but skymodel knows only the projection RA---SIN, "
         "DEC--SIN; give the positions as ra and dec in a text table",
         quote(first), quote(second));
  }
  for (const char* keyword : {"XPXOFF", "YPXOFF"}) {
    const double shift = fits.number(keyword).value_or(0);
    if (shift != 0) refuse_geometry(keyword, shift, facet);
  }
  require_no_shift_in_history(fits);
  wcs.require_regular("SIN");
  const auto [xi, eta] = wcs.slant();
  if (xi != 0) refuse_geometry("PV2_1", xi, "a slant SIN projection");
  if (eta != 0) refuse_geometry("PV2_2", eta, "a slant SIN projection");
}

std::optional<std::array<PlaneVector, 2>> read_matrix(const FitsFile& fits, const Wcs& wcs) {
  if (!wcs.has_matrix()) return {};
  std::array<PlaneVector, 2> matrix = {};
  double deviation = 0;
  for (const int along : {1, 2}) {
    const auto step = [&](int axis) {
      return wcs.celestial_step(axis, along).value_or(axis == along ? 1 : 0);
    };
    auto scale = fits.number(fmt::format("CDELT{}", along));
    if (!scale) {
      // The steps then say what the offsets mean only if north is up.
      if (step(3 - along) != 0 || (along == 2 && step(2) < 0) || fits.number("PC1_1") < 0) {
        fail(
            ErrorKind::unsupported,
            "a CD or PC matrix turns the image, which has no CDELT{} to say what the offsets mean; "
            "give their positions as ra and dec in a text table",
            along);
      }
      scale = step(along);
    }
    if (*scale == 0) fail(ErrorKind::input, "the image's pixels have no area; check its CDELT");
    const PlaneVector& unit = matrix.at(along - 1) = {step(1) / *scale, step(2) / *scale};
    deviation += std::abs(unit.at(along - 1) - 1) + std::abs(unit.at(2 - along));
  }
  // CD may repeat CDELT with fewer digits.
  if (deviation < 1e-6) return {};
  return matrix;
}

double axis_length(const FitsFile& fits, int axis) {
  return fits.number(fmt::format("NAXIS{}", axis)).value_or(1);
}

Correlation read_correlation(const FitsFile& fits, const Wcs& wcs, int axis, Warnings& warnings) {
  if (const double planes = axis_length(fits, axis); planes != 1) {
    fail(ErrorKind::unsupported,
         "the STOKES axis has {} planes, and nothing says which one a CC table belongs to; export "
         "one plane with its table",
         planes);
  }
  const double step = wcs.own_step(axis).value_or(1);
  const double pixel = wcs.reference_pixel(axis, 1, step, warnings);
  return correlation_of(reference_value(fits, axis, "") + (1 - pixel) * step);
}

}  // namespace

PlaneVector CcImage::on_sky(double x, double y) const {
  if (!matrix) return turned({x, y}, rotation);
  const auto& [along_x, along_y] = *matrix;
  return turned({x * along_x[0] + y * along_y[0], x * along_x[1] + y * along_y[1]}, rotation);
}

CcImage read_cc_image(const FitsFile& fits, Warnings& warnings) {
  const Wcs wcs(fits);
  require_plain_sin_projection(fits, wcs);
  CcImage image{.centre = read_reference_direction(fits, warnings),
                .matrix = read_matrix(fits, wcs),
                .correlation = correlation_on_card(fits, warnings)};
  image.rotation =
      wcs.rotation() + wcs.pole_rotation(image.centre.dec, /*by_radio_imager=*/true, warnings);

  // A header may describe axes beyond NAXIS. AIPS allows seven.
  for (int axis = 3; axis <= 7; ++axis) {
    const std::string type = fits.text(fmt::format("CTYPE{}", axis)).value_or("");
    if (type == "STOKES") image.correlation = read_correlation(fits, wcs, axis, warnings);
    if (type.starts_with("FREQ") || type == "SPECLOGF" || type == "SPECLNMF") {
      const double frequency = reference_value(fits, axis, "") * hertz_per_unit(fits, axis);
      if (frequency > 0) image.frequency = frequency;
      image.is_cube = type.starts_with("FREQ") && axis_length(fits, axis) > 1;
    }
  }
  return image;
}

}  // namespace skymodel::io
