#pragma once

#include <array>
#include <numbers>

#include "core/telescope/stations/kernels.hpp"
#include "cpu/simd/math.hpp"

// The elements of plain_beam.cpp. Whatever depends on the direction alone is found once, in double.

namespace skymodel::cpu::SKYMODEL_ISA {

struct LocalVectors {
  Doubles x, y, z;
};

/// Some directions, with north and east at each, on a field's axes.
struct LocalDirections {
  LocalDirections(const ElementView& element, const SkyPacks& sky, std::size_t first) {
    const auto project = [&](const VectorPlanes& planes) {
      const auto along = [&](const double* axis) {
        return fma(load(planes.along[0] + first), splat(axis[0]),
                   fma(load(planes.along[1] + first), splat(axis[1]),
                       load(planes.along[2] + first) * axis[2]));
      };
      return LocalVectors{along(element.axes[0]), along(element.axes[1]), along(element.axes[2])};
    };
    // The axes may be a little off orthonormal.
    const auto [x, y, z] = project(sky.towards);
    const Doubles scale = 1 / sqrt(fma(x, x, fma(y, y, z * z)));
    towards = {x * scale, y * scale, z * scale};
    const auto across = [&](const LocalVectors& it) {
      const Doubles radial = fma(it.x, towards.x, fma(it.y, towards.y, it.z * towards.z));
      return LocalVectors{it.x - radial * towards.x, it.y - radial * towards.y,
                          it.z - radial * towards.z};
    };
    north = across(project(sky.north));
    east = across(project(sky.east));
  }

  LocalVectors towards, north, east;
};

/// Calls `find` for each part of a pack, and rounds the numbers that it gives.
template <typename Real, std::size_t Count, typename Find>
std::array<Vector<Real>, Count> for_pack(const ElementView& element, const SkyPacks& sky,
                                         std::size_t first, Find find) {
  std::array<Wide<Real>, Count> wide;
  for (std::size_t part = 0; part < Wide<Real>().size(); ++part) {
    const std::array<Doubles, Count> found =
        find(LocalDirections(element, sky, first + part * lanes<double>));
    for (std::size_t index = 0; index < Count; ++index) wide[index][part] = found[index];
  }
  std::array<Vector<Real>, Count> rounded;
  for (std::size_t index = 0; index < Count; ++index) rounded[index] = narrow(wide[index]);
  return rounded;
}

/// For angles from 0 to pi / 2. A guess is within 0.04, and a series for the arcsine mends it.
inline Doubles angle_with(Doubles sin, Doubles cos) {
  const Doubles turns = (1 + sin - cos) / 8;
  const Phasor<double> guess = phasor<double>(turns);
  const Doubles miss = sin * guess.cos - cos * guess.sin;
  return 2 * pi * turns +
         miss * polynomial<double>(miss * miss, 1, 1.0 / 6, 3.0 / 40, 15.0 / 336, 105.0 / 3456);
}

inline std::array<Doubles, 9> hamaker_geometry(const LocalDirections& local) {
  const auto [x, y, z] = local.towards;
  const Doubles sin_theta = sqrt(fma(x, x, y * y));
  const auto at_zenith = sin_theta == 0;
  const Doubles inverse = 1 / (at_zenith ? splat(1.0) : sin_theta);
  const Doubles cos_phi = at_zenith ? splat(1.0) : x * inverse;
  const Doubles sin_phi = y * inverse;
  const Doubles above = z > 0 ? splat(1.0) : Doubles{};
  const auto along_theta = [&, cos_theta = z](const LocalVectors& it) {
    return above * (cos_theta * (cos_phi * it.x + sin_phi * it.y) - sin_theta * it.z);
  };
  const auto along_phi = [&](const LocalVectors& it) {
    return above * (cos_phi * it.y - sin_phi * it.x);
  };
  // Of phi - 5 pi / 4.
  const Doubles cos = (cos_phi + sin_phi) * (-1 / std::numbers::sqrt2);
  const Doubles sin = (sin_phi - cos_phi) * (-1 / std::numbers::sqrt2);
  return {angle_with(sin_theta, z * above),
          cos,
          sin,
          cos * (4 * cos * cos - 3),
          sin * (4 * sin * sin - 3),
          along_theta(local.north),
          along_theta(local.east),
          along_phi(local.north),
          along_phi(local.east)};
}

template <typename Real>
void hamaker_pack(const ElementView& element, const SkyPacks& sky, std::size_t first,
                  std::size_t frequencies, Real* factor) {
  const auto [theta, cos1, sin1, cos3, sin3, theta_north, theta_east, phi_north, phi_east] =
      for_pack<Real, 9>(element, sky, first, hamaker_geometry);
  for (std::size_t index = 0; index < frequencies; ++index, factor += 8 * sky.packs * lanes<Real>) {
#pragma GCC unroll 2
    for (std::size_t part = 0; part < 2; ++part) {
      const auto fit = [&, angle = theta](std::size_t harmonic, std::size_t axis) {
        const double* const terms = element.polynomials[index].terms[harmonic][axis][part];
        static_assert(zenith_angle_powers == 5);
        return polynomial<Real>(angle, terms[0], terms[1], terms[2], terms[3], terms[4]);
      };
      const Vector<Real> theta1 = fit(0, 0), phi1 = fit(0, 1), theta3 = fit(1, 0), phi3 = fit(1, 1);
      const Vector<Real> x_theta = fma(cos1, theta1, cos3 * theta3);
      const Vector<Real> x_phi = -fma(sin1, phi1, sin3 * phi3);
      const Vector<Real> y_theta = fma(sin1, theta1, sin3 * theta3);
      const Vector<Real> y_phi = fma(cos1, phi1, cos3 * phi3);
      Real* const planes = factor + part * lanes<Real>;
      store(planes, fma(x_theta, theta_north, x_phi * phi_north));
      store(planes + 2 * lanes<Real>, fma(x_theta, theta_east, x_phi * phi_east));
      store(planes + 4 * lanes<Real>, fma(y_theta, theta_north, y_phi * phi_north));
      store(planes + 6 * lanes<Real>, fma(y_theta, theta_east, y_phi * phi_east));
    }
  }
}

/// cos(pi s / 2) / (1 - s^2), in a form that stays exact along the dipole, where s is 1.
inline Doubles half_wave_pattern(Doubles s) {
  const Doubles size = s < 0 ? -s : s;
  return pi / 2 * sinc((1 - size) / 2) / (1 + size);
}

/// The cosine of the zenith angle, and the four elements of a real matrix.
inline std::array<Doubles, 5> dipole_geometry(ElementKind kind, const LocalDirections& local) {
  const auto [x, y, z] = local.towards;
  Doubles first = z > 0 ? splat(1.0) : Doubles{};
  Doubles second = first;
  if (kind != ElementKind::bowtie) {
    const Doubles taper = kind == ElementKind::dipole_cos ? z : splat(1.0);
    first = -taper * half_wave_pattern(x);
    second = taper * half_wave_pattern(y);
  }
  return {z, first * local.north.x, first * local.east.x, second * local.north.y,
          second * local.east.y};
}

/// The sine of the path to the ground plane, for less than half a turn.
template <typename Real>
Vector<Real> ground_plane(Vector<Real> cos_theta, double turns) {
  return phasor<Real>(cos_theta * static_cast<Real>(turns)).sin /
         static_cast<Real>(phasor<double>(splat(turns)).sin[0]);
}

template <typename Real>
void dipole_pack(const ElementView& element, const SkyPacks& sky, std::size_t first,
                 FrequencyView frequencies, Real* factor) {
  const auto found = for_pack<Real, 5>(element, sky, first, [&](const LocalDirections& local) {
    return dipole_geometry(element.kind, local);
  });
  for (std::size_t index = 0; index < frequencies.count; ++index) {
    const Vector<Real> gain =
        element.kind == ElementKind::bowtie
            ? ground_plane<Real>(found[0], element.height * frequencies.per_metre[index])
            : splat<Real>(1);
    for (std::size_t entry = 0; entry < 4; ++entry) {
      store(factor + 2 * entry * lanes<Real>, gain * found[1 + entry]);
      store(factor + (2 * entry + 1) * lanes<Real>, Vector<Real>{});
    }
    factor += 8 * sky.packs * lanes<Real>;
  }
}

template <typename Real>
void element_factor(const ElementView& element, const SkyPacks& sky, FrequencyView frequencies,
                    Real* factor) {
  for (std::size_t first = 0; first < sky.packs * lanes<Real>; first += lanes<Real>) {
    if (element.kind == ElementKind::hamaker) {
      hamaker_pack(element, sky, first, frequencies.count, factor + 8 * first);
    } else {
      dipole_pack(element, sky, first, frequencies, factor + 8 * first);
    }
  }
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
