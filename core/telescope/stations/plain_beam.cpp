#include <cmath>
#include <complex>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "core/base/vector3.hpp"
#include "core/telescope/stations/evaluation.hpp"

namespace skymodel {
namespace {

std::complex<double> factor_of(const ElementArray& array, const Vector3& direction,
                               const Vector3& pointing, double frequency) {
  const Vector3 apart = {direction[0] - pointing[0], direction[1] - pointing[1],
                         direction[2] - pointing[2]};
  std::complex<double> sum = 0;
  for (const auto& [x, y, z, delay] : array.elements()) {
    sum += std::polar(1.0, 2 * pi * frequency / speed_of_light * (dot({x, y, z}, apart) - delay));
  }
  return array.weight() * sum;
}

/// The rows of these are the two dipoles, and the columns are along theta and phi.
Jones hamaker_element(const HamakerFit& fit, double theta, double phi, double frequency) {
  const HamakerPolynomials polynomials = fit.at(frequency);
  Jones sum = Jones::scalar(0);
  for (std::size_t harmonic = 0; harmonic < 2; ++harmonic) {
    const auto value = [&](std::size_t axis) {
      const auto& parts = polynomials.terms[harmonic][axis];
      return std::complex(polynomial_value(parts[0], theta), polynomial_value(parts[1], theta));
    };
    // The X dipole lies along the diagonal between the field's axes.
    const double angle = (harmonic == 0 ? 1 : -3) * (phi - 5 * pi / 4);
    sum.xx += std::cos(angle) * value(0);
    sum.xy -= std::sin(angle) * value(1);
    sum.yx += std::sin(angle) * value(0);
    sum.yy += std::cos(angle) * value(1);
  }
  return sum;
}

Jones half_wave_element(double theta, double phi, double taper) {
  const auto gain = [&](double azimuth) {
    // cos(pi s / 2) / (1 - s^2), which is 0 / 0 along the dipole.
    const double s = std::abs(std::sin(theta) * std::cos(azimuth));
    return taper * (s < 1 ? std::sin(pi / 2 * (1 - s)) / (1 - s) : pi / 2) / (1 + s);
  };
  const double second = phi + pi / 2;
  return {-std::cos(phi) * std::cos(theta) * gain(phi), std::sin(phi) * gain(phi),
          -std::cos(second) * std::cos(theta) * gain(second), std::sin(second) * gain(second)};
}

Jones bowtie_element(double theta, double phi, double frequency) {
  const double to_ground = 2 * pi * bowtie_height * frequency / speed_of_light;
  const double gain = std::sin(to_ground * std::cos(theta)) / std::sin(to_ground);
  return {gain * std::cos(theta) * std::cos(phi), -gain * std::sin(phi),
          gain * std::cos(theta) * std::sin(phi), gain * std::cos(phi)};
}

Jones element_of(const StationArray& array, const FieldAxes& axes, const Triad& triad,
                 double frequency) {
  const auto local = [&](const Vector3& it) {
    return Vector3{dot(axes[0], it), dot(axes[1], it), dot(axes[2], it)};
  };
  const auto [x, y, z] = local(triad.centre);
  const double theta = std::atan2(std::hypot(x, y), z);
  const double phi = x == 0 && y == 0 ? 0 : std::atan2(y, x);
  const Vector3 along_theta = {std::cos(theta) * std::cos(phi), std::cos(theta) * std::sin(phi),
                               -std::sin(theta)};
  const Vector3 along_phi = {-std::sin(phi), std::cos(phi), 0};
  const Vector3 north = local(triad.north);
  const Vector3 east = local(triad.east);
  const Jones from_sky = {dot(along_theta, north), dot(along_theta, east), dot(along_phi, north),
                          dot(along_phi, east)};
  if (array.element == ElementKind::dipole) return half_wave_element(theta, phi, 1) * from_sky;
  if (array.element == ElementKind::dipole_cos) {
    return half_wave_element(theta, phi, std::cos(theta)) * from_sky;
  }
  if (z <= 0) return Jones::scalar(0);
  if (array.element == ElementKind::bowtie) return bowtie_element(theta, phi, frequency) * from_sky;
  return hamaker_element(array.hamaker, theta, phi, frequency) * from_sky;
}

Jones response_of(const StationRequest& request, const AntennaField& field, const Triad& triad,
                  double frequency) {
  std::complex<double> scalar = 1;
  if (request.factors.array) {
    scalar = factor_of(field.array, triad.centre, request.array_pointing, frequency);
    if (field.tile)
      scalar *= factor_of(*field.tile, triad.centre, request.tile_pointing, frequency);
  }
  if (!request.factors.element) return Jones::scalar(scalar);
  return Jones::scalar(scalar) * element_of(request.array, field.axes, triad, frequency);
}

}  // namespace

void evaluate_plainly(const StationRequest& request, const JonesTerm::Table& table) {
  const std::size_t frequencies = request.frequencies.size();
  for (std::size_t antenna = 0; antenna < request.antennas.size(); ++antenna) {
    for (std::size_t frequency = 0; frequency < frequencies; ++frequency) {
      for (std::size_t direction = 0; direction < request.directions.size(); ++direction) {
        Jones sum = Jones::scalar(0);
        for (const AntennaField& field : request.fields_of(antenna)) {
          const Jones own = response_of(request, field, request.directions[direction],
                                        request.frequencies[frequency]);
          sum = {sum.xx + own.xx, sum.xy + own.xy, sum.yx + own.yx, sum.yy + own.yy};
        }
        if (!request.left.empty()) sum = request.left[antenna * frequencies + frequency] * sum;
        put_matrix(table, antenna, frequency, direction, sum);
      }
    }
  }
}

}  // namespace skymodel
