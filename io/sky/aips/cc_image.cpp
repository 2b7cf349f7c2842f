#include "io/sky/aips/cc_image.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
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

void require_plain_sin_projection(const FitsFile& fits) {
  const std::string first = fits.text("CTYPE1").value_or("");
  const std::string second = fits.text("CTYPE2").value_or("");
  if (first != "RA---SIN" || second != "DEC--SIN") {
    fail(ErrorKind::unsupported,
         "the image's axes are {} and {}, but skymodel knows only the projection RA---SIN, "
         "DEC--SIN; give the positions as ra and dec in a text table",
         quote(first), quote(second));
  }
  const auto require = [&](double standard, std::string_view feature, std::string_view keywords) {
    for (const std::string_view keyword : split_words(keywords)) {
      const double value = fits.number(std::string(keyword)).value_or(standard);
      if (value != standard) refuse_geometry(keyword, value, feature);
    }
  };
  constexpr std::string_view rotated = "a rotation by a CD or PC matrix";
  constexpr std::string_view pole = "a moved pole or fiducial point";
  require(0, facet, "XPXOFF YPXOFF");
  require(0, "a slant SIN projection", "PV2_1 PV2_2 PROJP1 PROJP2");
  require(0, rotated, "CD1_2 CD2_1 PC1_2 PC2_1 PC01_02 PC02_01 PC001002 PC002001");
  require(180, pole, "LONPOLE");
  require(0, pole, "PV1_1");
  require(90, pole, "PV1_2");
  require(180, pole, "PV1_3");
  // Half a turn leaves the matrix diagonal.
  for (const char* keyword : {"CD2_2", "PC2_2"}) {
    const double value = fits.number(keyword).value_or(1);
    if (value < 0) refuse_geometry(keyword, value, rotated);
  }
  const double skew = fits.number("CROTA1").value_or(0);
  if (skew != 0 && skew != fits.number("CROTA2")) refuse_geometry("CROTA1", skew, "skewed axes");
  require_no_shift_in_history(fits);
}

double axis_length(const FitsFile& fits, int axis) {
  return fits.number(fmt::format("NAXIS{}", axis)).value_or(1);
}

Correlation read_correlation(const FitsFile& fits, int axis) {
  if (const double planes = axis_length(fits, axis); planes != 1) {
    fail(ErrorKind::unsupported,
         "the STOKES axis has {} planes, and nothing says which one a CC table belongs to; export "
         "one plane with its table",
         planes);
  }
  const double pixel = fits.number(fmt::format("CRPIX{}", axis)).value_or(1);
  const double step = fits.number(fmt::format("CDELT{}", axis)).value_or(1);
  return correlation_of(reference_value(fits, axis, "") + (1 - pixel) * step);
}

}  // namespace

CcImage read_cc_image(const FitsFile& fits, Warnings& warnings) {
  require_plain_sin_projection(fits);
  CcImage image{.centre = read_reference_direction(fits, warnings),
                .rotation = fits.number("CROTA2").value_or(0) * degree};

  // A header may describe axes beyond NAXIS. AIPS allows seven.
  for (int axis = 3; axis <= 7; ++axis) {
    const std::string type = fits.text(fmt::format("CTYPE{}", axis)).value_or("");
    if (type == "STOKES") image.correlation = read_correlation(fits, axis);
    if (type.starts_with("FREQ") || type == "SPECLOGF" || type == "SPECLNMF") {
      const double frequency = reference_value(fits, axis, "Hz");
      if (frequency > 0) image.frequency = frequency;
      image.is_cube = type.starts_with("FREQ") && axis_length(fits, axis) > 1;
    }
  }
  return image;
}

}  // namespace skymodel::io
