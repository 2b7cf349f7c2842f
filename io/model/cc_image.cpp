#include "io/model/cc_image.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "core/validate.hpp"
#include "io/model/parse.hpp"

namespace skymodel::io {
namespace {

/// A keyword that changes the geometry unless it is absent or has its neutral value.
struct Neutral {
  const char* keyword;
  double value;
  std::string_view feature;
};

constexpr std::string_view facet = "a shifted facet";
constexpr std::string_view slant = "a slant SIN projection";
constexpr std::string_view matrix = "a rotation by a CD or PC matrix";
constexpr std::string_view pole = "a moved pole or fiducial point";

constexpr auto neutrals = std::to_array<Neutral>({
    {"XPXOFF", 0, facet},
    {"YPXOFF", 0, facet},
    {"PV2_1", 0, slant},
    {"PV2_2", 0, slant},
    {"PROJP1", 0, slant},
    {"PROJP2", 0, slant},
    {"CD1_2", 0, matrix},
    {"CD2_1", 0, matrix},
    {"PC1_2", 0, matrix},
    {"PC2_1", 0, matrix},
    {"PC01_02", 0, matrix},
    {"PC02_01", 0, matrix},
    {"PC001002", 0, matrix},
    {"PC002001", 0, matrix},
    {"LONPOLE", 180, pole},
    {"PV1_1", 0, pole},
    {"PV1_2", 90, pole},
    {"PV1_3", 180, pole},
});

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
  for (const Neutral& neutral : neutrals) {
    const double value = fits.number(neutral.keyword).value_or(neutral.value);
    if (value != neutral.value) refuse_geometry(neutral.keyword, value, neutral.feature);
  }
  // Half a turn leaves the matrix diagonal.
  for (const char* keyword : {"CD2_2", "PC2_2"}) {
    const double value = fits.number(keyword).value_or(1);
    if (value < 0) refuse_geometry(keyword, value, matrix);
  }
  const double skew = fits.number("CROTA1").value_or(0);
  if (skew != 0 && skew != fits.number("CROTA2")) refuse_geometry("CROTA1", skew, "skewed axes");
  require_no_shift_in_history(fits);
}

/// CRVAL, which must be in `unit`.
double reference_value(const FitsFile& fits, int axis, std::string_view unit) {
  const auto stated = fits.text(fmt::format("CUNIT{}", axis));
  if (stated && !lower_case(*stated).starts_with(lower_case(unit))) {
    fail(ErrorKind::unsupported, "CUNIT{} is {}; convert that axis to {}", axis, quote(*stated),
         unit);
  }
  if (const auto value = fits.number(fmt::format("CRVAL{}", axis))) return *value;
  fail(ErrorKind::input, "the image has no CRVAL{}; restore it in the header", axis);
}

/// EQUINOX replaced EPOCH, and some programs write either as text.
std::optional<double> read_equinox(const FitsFile& fits) {
  const char* keyword = fits.text("EQUINOX") ? "EQUINOX" : "EPOCH";
  if (fits.text(keyword) == "J2000") return 2000;
  if (fits.text(keyword) == "B1950") return 1950;
  return fits.number(keyword);
}

Frame read_frame(const FitsFile& fits, std::vector<std::string>& warnings) {
  const auto system = fits.text(fits.text("RADESYS") ? "RADESYS" : "RADECSYS");
  const auto equinox = read_equinox(fits);
  if (!system && !equinox) {
    warnings.emplace_back("the image states no frame or equinox, so it was taken as J2000.");
  }
  if (system == "ICRS") return Frame::j2000;
  if (system.value_or("FK5") == "FK5" && equinox.value_or(2000) == 2000) return Frame::j2000;
  if (system.value_or("FK4") == "FK4" && equinox.value_or(1950) == 1950) return Frame::b1950;
  fail(ErrorKind::unsupported, "the image's frame is {}{}; convert it to J2000, ICRS or B1950",
       system ? quote(*system) : "equatorial",
       equinox ? fmt::format(" at equinox {}", *equinox) : "");
}

double axis_length(const FitsFile& fits, int axis) {
  return fits.number(fmt::format("NAXIS{}", axis)).value_or(1);
}

Correlation read_product(const FitsFile& fits, int axis) {
  if (const double planes = axis_length(fits, axis); planes != 1) {
    fail(ErrorKind::unsupported,
         "the STOKES axis has {} planes, and nothing says which one a CC table belongs to; export "
         "one plane with its table",
         planes);
  }
  const double pixel = fits.number(fmt::format("CRPIX{}", axis)).value_or(1);
  const double step = fits.number(fmt::format("CDELT{}", axis)).value_or(1);
  const double code = reference_value(fits, axis, "") + (1 - pixel) * step;

  using enum Correlation;
  if (code == 1) return i;
  if (code == 2) return q;
  if (code == 3) return u;
  if (code == 4) return v;
  if (code == -1) return rr;
  if (code == -2) return ll;
  if (code == -5) return xx;
  if (code == -6) return yy;
  const bool cross_hand = code == -3 || code == -4 || code == -7 || code == -8;
  fail(ErrorKind::unsupported,
       "the STOKES axis is {}, {}; use a model of I, Q, U, V, RR, LL, XX or YY", code,
       cross_hand ? "a cross-hand" : "which is no Stokes parameter");
}

}  // namespace

CcImage read_cc_image(const FitsFile& fits, std::vector<std::string>& warnings) {
  require_plain_sin_projection(fits);
  CcImage image{.centre = {reference_value(fits, 1, "deg") * degree,
                           reference_value(fits, 2, "deg") * degree, read_frame(fits, warnings)},
                .rotation = fits.number("CROTA2").value_or(0) * degree};
  at_place("the image's centre", [&] { validate(image.centre); });

  // A header may describe axes beyond NAXIS. AIPS allows seven.
  for (int axis = 3; axis <= 7; ++axis) {
    const std::string type = fits.text(fmt::format("CTYPE{}", axis)).value_or("");
    if (type == "STOKES") image.product = read_product(fits, axis);
    if (type.starts_with("FREQ") || type == "SPECLOGF" || type == "SPECLNMF") {
      const double frequency = reference_value(fits, axis, "Hz");
      if (frequency > 0) image.frequency = frequency;
      image.is_cube = type.starts_with("FREQ") && axis_length(fits, axis) > 1;
    }
  }
  return image;
}

}  // namespace skymodel::io
