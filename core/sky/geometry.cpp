#include "core/sky/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/units.hpp"

namespace skymodel {
namespace {

Cosines with_n(double l, double m, double n) {
  return {l, m, n > 0 ? -(l * l + m * m) / (1 + n) : n - 1};
}

/// Exact even across 0h, where a plain difference near 2 pi would lose the low bits.
double ra_difference(double ra, double centre_ra) {
  const long double difference = static_cast<long double>(ra) - centre_ra;
  return static_cast<double>(std::remainder(difference, 2 * std::numbers::pi_v<long double>));
}

}  // namespace

Cosines cosines_of(const Position& position, const std::optional<Direction>& centre) {
  const double l = position.l;
  const double m = position.m;
  // Near the horizon the difference cancels.
  const long double n_squared = 1 - 1.0L * l * l - 1.0L * m * m;
  const auto n = static_cast<double>(std::sqrt(std::max(0.0L, n_squared)));
  if (!position.origin) return with_n(l, m, n);

  // The rotation from the origin's axes to the centre's, written in differences of angles so that
  // a milliarcsecond keeps all of its digits.
  const double d_ra = ra_difference(position.origin->ra, centre.value().ra);
  const double d_dec = position.origin->dec - centre->dec;
  const double sin_ra = std::sin(d_ra);
  const double versine = 2 * std::pow(std::sin(d_ra / 2), 2);
  const double sin_dec = std::sin(position.origin->dec);
  const double cos_dec = std::cos(position.origin->dec);
  const double sin_dec0 = std::sin(centre->dec);
  const double cos_dec0 = std::cos(centre->dec);

  const double outward = n * cos_dec - m * sin_dec;  // Away from the polar axis.
  const double shortfall = l * sin_ra + outward * versine;
  return with_n(l * (1 - versine) + outward * sin_ra,
                m * std::cos(d_dec) + n * std::sin(d_dec) + shortfall * sin_dec0,
                n * std::cos(d_dec) - m * std::sin(d_dec) - shortfall * cos_dec0);
}

Direction direction_of(const Position& position) {
  const Direction origin = position.origin.value();
  if (position.l == 0 && position.m == 0 && std::abs(origin.ra) < 2 * pi) return origin;

  constexpr long double turn = 2 * std::numbers::pi_v<long double>;
  const long double l = position.l;
  const long double m = position.m;
  const long double n = std::sqrt(std::max(0.0L, 1 - l * l - m * m));
  const long double sin_dec = std::sin(static_cast<long double>(origin.dec));
  const long double cos_dec = std::cos(static_cast<long double>(origin.dec));
  const long double outward = n * cos_dec - m * sin_dec;  // Away from the polar axis.
  const long double ra = origin.ra + std::atan2(l, outward);
  const long double dec = std::atan2(n * sin_dec + m * cos_dec, std::hypot(l, outward));
  return {static_cast<double>(ra - turn * std::floor(ra / turn)), static_cast<double>(dec),
          origin.frame};
}

Compass compass_at(const Position& position, const Direction& centre) {
  const auto [l, m, n_minus_1] = cosines_of(position, centre);
  const double n = 1 + n_minus_1;
  const double sin_dec0 = std::sin(centre.dec);
  const double cos_dec0 = std::cos(centre.dec);
  // At a pole, only the stated right ascension says which way east is.
  const double d_ra = position.l == 0 && position.m == 0
                          ? ra_difference(position.origin.value_or(centre).ra, centre.ra)
                          : std::atan2(l, n * cos_dec0 - m * sin_dec0);
  const double u = std::cos(d_ra);
  const double v = std::sin(d_ra) * sin_dec0;
  const double w = -std::sin(d_ra) * cos_dec0;
  return {{u, v, w}, {m * w - n * v, n * u - l * w, l * v - m * u}};
}

Compass projected_axes(const Cosines& direction) {
  const double n = 1 + direction.n_minus_1;
  if (n == 0) return {};
  return {{1, 0, -direction.l / n}, {0, 1, -direction.m / n}};
}

double angle_from_centre(const Cosines& cosines) {
  return std::atan2(std::hypot(cosines.l, cosines.m), 1 + cosines.n_minus_1);
}

}  // namespace skymodel
