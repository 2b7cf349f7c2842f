#include "io/sky/image/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "io/fits/fits_axes.hpp"

namespace skymodel::io {
namespace {

using Pair = std::array<double, 2>;

// In the order of Projection.
constexpr auto projection_codes =
    std::to_array<std::string_view>({"SIN", "TAN", "ARC", "ZEA", "STG"});

/// The standard's keyword, and those of its drafts, which CASA and Miriad have written.
std::optional<double> matrix_element(const FitsFile& fits, std::string_view matrix, int i, int j) {
  for (const std::string& indices : {fmt::format("{}_{}", i, j), fmt::format("{:02}_{:02}", i, j),
                                     fmt::format("{:03}{:03}", i, j)}) {
    if (const auto value = fits.number(std::string(matrix) + indices)) return value;
  }
  return {};
}

bool has_celestial_matrix(const FitsFile& fits, std::string_view matrix) {
  return matrix_element(fits, matrix, 1, 1) || matrix_element(fits, matrix, 1, 2) ||
         matrix_element(fits, matrix, 2, 1) || matrix_element(fits, matrix, 2, 2);
}

void require_default(const FitsFile& fits, const std::string& keyword, double standard) {
  const double value = fits.number(keyword).value_or(standard);
  if (value == standard) return;
  fail(ErrorKind::unsupported,
       "{} is {}, and skymodel places pixels only where it is {}; regrid the image to plain SIN",
       keyword, value, standard);
}

/// Returns the projection's code.
std::string read_projection(const FitsFile& fits, ImageGeometry& geometry) {
  const std::string first = fits.text("CTYPE1").value_or("");
  const std::string second = fits.text("CTYPE2").value_or("");
  std::string code = first.starts_with("RA---") ? first.substr(5) : "";
  const auto* const known = std::ranges::find(projection_codes, code == "NCP" ? "SIN" : code);
  if (known == projection_codes.end() || second != "DEC--" + code) {
    fail(ErrorKind::unsupported,
         "the image's axes are {} and {}; regrid it to RA and then DEC, in the projection SIN, "
         "NCP, TAN, ARC, ZEA or STG",
         quote(first), quote(second));
  }
  geometry.projection = static_cast<Projection>(known - projection_codes.begin());

  require_default(fits, "LONPOLE", 180);
  require_default(fits, "PV1_1", 0);
  require_default(fits, "PV1_2", 90);
  require_default(fits, "PV1_3", 180);
  for (const int index : {0, 1}) {
    const std::string modern = fmt::format("PV2_{}", index + 1);
    const std::string draft = fmt::format("PROJP{}", index + 1);
    const std::string& keyword = fits.number(modern) ? modern : draft;
    if (geometry.projection != Projection::sin) require_default(fits, keyword, 0);
    geometry.slant[index] = fits.number(keyword).value_or(0);
  }
  return code;
}

void read_steps(const FitsFile& fits, ImageGeometry& geometry) {
  const auto step = [&](int axis, int pixel_axis) {
    if (const auto value = axis_step(fits, axis, pixel_axis)) return *value * degree;
    fail(ErrorKind::input, "the image has no CDELT{}; restore it in the header", axis);
  };
  Pair& x = geometry.step_x = {step(1, 1), step(2, 1)};
  Pair& y = geometry.step_y = {step(1, 2), step(2, 2)};
  if (!has_celestial_matrix(fits, "PC") && !has_celestial_matrix(fits, "CD")) {
    const double rotation = fits.number("CROTA2").value_or(0);
    if (fits.number("CROTA1") != rotation) require_default(fits, "CROTA1", 0);
    const double cosine = std::cos(rotation * degree);
    const double sine = std::sin(rotation * degree);
    x = {x[0] * cosine, x[0] * sine};
    y = {-y[1] * sine, y[1] * cosine};
  }
  if (!std::isnormal(x[0] * y[1] - x[1] * y[0])) {
    fail(ErrorKind::input, "the image's pixels have no area; check its CDELT, PC or CD keywords");
  }
}

double reference_pixel(const FitsFile& fits, int axis) {
  if (const auto pixel = fits.number(fmt::format("CRPIX{}", axis))) return *pixel - 1;
  fail(ErrorKind::input, "the image has no CRPIX{}; restore it in the header", axis);
}

double pixel_size(const ImageGeometry& geometry) {
  return std::min(std::hypot(geometry.step_x[0], geometry.step_x[1]),
                  std::hypot(geometry.step_y[0], geometry.step_y[1]));
}

/// The angle from the origin, for a radius in the plane.
double zenith_angle(Projection projection, double radius) {
  if (projection == Projection::tan) return std::atan(radius);
  if (projection == Projection::zea) return 2 * std::asin(radius / 2);
  if (projection == Projection::stg) return 2 * std::atan(radius / 2);
  return radius;
}

}  // namespace

Position ImageGeometry::position_of(double x, double y) const {
  const auto [east, north] = in_plane(x, y);
  if (!has_origin) return {east, north};
  if (is_plain_sin()) return {east, north, origin};

  const double radius = std::hypot(east, north);
  if (radius == 0) return {0, 0, origin};
  const Position off_sky = {2 * east / radius, 2 * north / radius, origin};
  if (projection != Projection::sin) {
    const double angle = zenith_angle(projection, radius);
    const double scale = std::sin(angle) / radius;
    return angle <= pi / 2 ? Position{east * scale, north * scale, origin} : off_sky;
  }
  // The plane holds l + xi z and m + eta z, where z = 1 - n is the lesser root of a quadratic.
  const auto [xi, eta] = slant;
  const double a = 1 + xi * xi + eta * eta;
  const double b = 1 + xi * east + eta * north;
  const double z = radius * radius / (b + std::sqrt(b * b - a * radius * radius));
  return z >= 0 && z <= 1 ? Position{east - xi * z, north - eta * z, origin} : off_sky;
}

std::optional<double> axis_step(const FitsFile& fits, int axis, int pixel_axis) {
  const bool celestial = axis <= 2;
  const auto cd = matrix_element(fits, "CD", axis, pixel_axis);
  const auto pc = matrix_element(fits, "PC", axis, pixel_axis);
  const bool has_cd = celestial ? has_celestial_matrix(fits, "CD") : cd.has_value();
  const bool has_pc = celestial ? has_celestial_matrix(fits, "PC") : pc.has_value();
  const auto scale = fits.number(fmt::format("CDELT{}", axis));
  if (has_cd && !(has_pc && scale)) return cd.value_or(0);
  if (!scale && !(celestial && has_pc)) return {};
  return scale.value_or(1) * pc.value_or(axis == pixel_axis ? 1 : 0);
}

ImageGeometry read_geometry(const FitsFile& fits, std::size_t width, std::size_t height,
                            Warnings& warnings) {
  ImageGeometry geometry = {width, height};
  const std::string code = read_projection(fits, geometry);
  geometry.origin = read_reference_direction(fits, warnings);
  if (code == "NCP") {
    if (geometry.origin.dec == 0) {
      fail(ErrorKind::input, "the NCP projection is undefined on the equator; check CRVAL2");
    }
    geometry.slant = {0, 1 / std::tan(geometry.origin.dec)};
  }
  geometry.origin_x = reference_pixel(fits, 1);
  geometry.origin_y = reference_pixel(fits, 2);
  read_steps(fits, geometry);
  return geometry;
}

bool same_grid(const ImageGeometry& a, const ImageGeometry& b) {
  const auto kind = [](const ImageGeometry& it) {
    return std::tie(it.width, it.height, it.projection, it.slant, it.origin.frame);
  };
  if (kind(a) != kind(b)) return false;
  const double tolerance = 1e-3 * pixel_size(a);
  const auto agree_at = [&](std::size_t x, std::size_t y) {
    const Pair in_a = a.in_plane(static_cast<double>(x), static_cast<double>(y));
    const Pair in_b = b.in_plane(static_cast<double>(x), static_cast<double>(y));
    return std::hypot(in_a[0] - in_b[0], in_a[1] - in_b[1]) <= tolerance;
  };
  return angle_from_centre(cosines_of({.origin = a.origin}, b.origin)) <= tolerance &&
         agree_at(0, 0) && agree_at(a.width, 0) && agree_at(0, a.height);
}

bool same_field(const ImageGeometry& a, const ImageGeometry& b) {
  const auto middle = [&](const ImageGeometry& it) {
    return cosines_of(
        it.position_of(static_cast<double>(it.width) / 2, static_cast<double>(it.height) / 2),
        a.origin);
  };
  const auto radius = [](const ImageGeometry& it) {
    return static_cast<double>(std::max(it.width, it.height)) / 2 * pixel_size(it);
  };
  const Cosines in_a = middle(a);
  const Cosines in_b = middle(b);
  return std::hypot(in_a.l - in_b.l, in_a.m - in_b.m, in_a.n_minus_1 - in_b.n_minus_1) <
         std::max(radius(a), radius(b));
}

}  // namespace skymodel::io
