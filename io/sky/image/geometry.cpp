#include "io/sky/image/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/fits/wcs.hpp"
#include "io/sky/frames.hpp"

namespace skymodel::io {
namespace {

using Pair = std::array<double, 2>;

// In the order of Projection.
constexpr auto projection_codes =
    std::to_array<std::string_view>({"SIN", "TAN", "ARC", "ZEA", "STG"});

/// Returns the projection's code.
std::string read_projection(const FitsFile& fits, ImageGeometry& geometry) {
  const std::string first = fits.text("CTYPE1").value_or("");
  const std::string second = fits.text("CTYPE2").value_or("");
  std::string code = first.starts_with("RA---") || is_galactic(fits) ? first.substr(5) : "";
  const auto* const known = std::ranges::find(projection_codes, code == "NCP" ? "SIN" : code);
  if (known == projection_codes.end() || second != (is_galactic(fits) ? "GLAT-" : "DEC--") + code) {
    fail(ErrorKind::unsupported,
         "the image's axes are {} and {}; regrid it to RA and then DEC, in the projection SIN, "
         "NCP, TAN, ARC, ZEA or STG",
         quote(first), quote(second));
  }
  geometry.projection = static_cast<Projection>(known - projection_codes.begin());
  return code;
}

void read_steps(const Wcs& wcs, ImageGeometry& geometry) {
  const auto step = [&](int axis, int pixel_axis) {
    if (const auto value = wcs.celestial_step(axis, pixel_axis)) return *value * degree;
    fail(ErrorKind::input, "the image has no CDELT{}; restore it in the header", axis);
  };
  const Pair& x = geometry.step_x = turned({step(1, 1), step(2, 1)}, wcs.rotation());
  const Pair& y = geometry.step_y = turned({step(1, 2), step(2, 2)}, wcs.rotation());
  if (!std::isnormal(x[0] * y[1] - x[1] * y[0])) {
    fail(ErrorKind::input, "the image's pixels have no area; check its CDELT, PC or CD keywords");
  }
}

double reference_pixel(const FitsFile& fits, int axis, std::size_t length) {
  if (const auto pixel = fits.number(fmt::format("CRPIX{}", axis))) return *pixel - 1;
  if (is_eht_imaging(fits)) return static_cast<double>(length - 1) / 2;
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

double ImageGeometry::solid_angle(double x, double y) const {
  const double area = std::abs(step_x[0] * step_y[1] - step_x[1] * step_y[0]);
  const auto [l, m, centre] = position_of(x, y);
  const double sine = std::hypot(l, m);
  if (sine == 0 || sine >= 1) return area;
  const double n = std::sqrt(1 - sine * sine);
  if (projection == Projection::sin) return area / (n + slant[0] * l + slant[1] * m);
  if (projection == Projection::tan) return area * n * n * n;
  if (projection == Projection::arc) return area * sine / std::asin(sine);
  return projection == Projection::stg ? area * (1 + n) * (1 + n) / 4 : area;
}

bool is_galactic(const FitsFile& fits) {
  return fits.text("CTYPE1").value_or("").starts_with("GLON-");
}

ImageGeometry read_geometry(const FitsFile& fits, std::size_t width, std::size_t height,
                            Warnings& warnings) {
  ImageGeometry geometry = {width, height};
  const std::string code = read_projection(fits, geometry);
  const Wcs wcs(fits);
  wcs.require_regular(code == "NCP" ? "SIN" : code);
  geometry.slant = wcs.slant();
  Warnings of_no_frame;
  geometry.origin = read_reference_direction(fits, is_galactic(fits) ? of_no_frame : warnings);
  if (code == "NCP") {
    if (geometry.origin.dec == 0) {
      fail(ErrorKind::input, "the NCP projection is undefined on the equator; check CRVAL2");
    }
    geometry.slant = {0, 1 / std::tan(geometry.origin.dec)};
  }
  geometry.origin_x = reference_pixel(fits, 1, width);
  geometry.origin_y = reference_pixel(fits, 2, height);
  read_steps(wcs, geometry);
  double rotation = wcs.pole_rotation(geometry.origin.dec, is_by_radio_imager(fits), warnings);
  if (is_galactic(fits)) {
    const auto [origin, north] = from_galactic(geometry.origin.ra, geometry.origin.dec);
    geometry.origin = origin;
    rotation -= north;
  }
  for (Pair* vector : {&geometry.step_x, &geometry.step_y, &geometry.slant}) {
    *vector = turned(*vector, rotation);
  }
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
