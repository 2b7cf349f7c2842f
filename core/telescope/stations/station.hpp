#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>
#include <vector>

#include "core/telescope/astrometry.hpp"
#include "core/telescope/stations/kernels.hpp"

// What an aperture array is made of. Vectors are on the axes of the ITRF, and in metres.

namespace skymodel {

/// Elements whose signals are added. Its factor is
/// weight x sum of exp(2 pi i (offset . (direction - pointing) - delay) / wavelength).
class ElementArray {
 public:
  /// With no elements and a factor of zero.
  ElementArray() = default;
  ElementArray(std::vector<Radiator<double>> elements, double weight);

  bool operator==(const ElementArray& other) const {
    return weight_ == other.weight_ && elements_ == other.elements_;
  }

  const std::vector<Radiator<double>>& elements() const { return elements_; }
  double weight() const { return weight_; }
  ArrayView view() const;

 private:
  std::vector<Radiator<double>> elements_;
  double weight_ = 0;
  /// All the elements, or one of each pair if they all lie in opposite pairs.
  std::vector<Radiator<double>> summed_;
  std::vector<Radiator<float>> rounded_;
  double radius_ = 0;
  double longest_delay_ = 0;
};

/// Two in the ground plane, and then its normal.
using FieldAxes = std::array<Vector3, 3>;

/// Elements or tiles that lie on one ground plane.
struct AntennaField {
  bool operator==(const AntennaField&) const = default;

  FieldAxes axes = {};
  ElementArray array = {};
  std::optional<ElementArray> tile = {};  ///< What each of the array's elements consists of.
};

/// Its response is the sum of its fields'. Most have one.
using Station = std::vector<AntennaField>;

/// J. Hamaker's fit to a LOFAR dipole: two harmonics of the azimuth, each with polynomials in the
/// zenith angle and in (frequency - centre) / range.
struct HamakerFit {
  static constexpr std::size_t frequency_powers = 5;

  HamakerPolynomials at(double frequency) const;

  /// [harmonic][power of the zenith angle][power of frequency][theta, phi]
  std::vector<std::complex<double>> coefficients = {};
  double centre = 0;
  double range = 1;
};

struct StationArray {
  std::vector<Station> stations = {};  ///< One for each antenna.
  ElementKind element = ElementKind::dipole;
  HamakerFit hamaker = {};  ///< If that is the kind of element.
};

/// A tile of the MWA at `position`, from its beamformer's delays in steps. They run from west to
/// east in each row, and the northern row is first.
AntennaField mwa_tile(const Vector3& position, const std::array<int, 16>& delays);

/// The delay that turns a dipole of the MWA off.
inline constexpr int dead_mwa_dipole = 32;

/// In metres above the ground plane.
inline constexpr double bowtie_height = 0.278;

}  // namespace skymodel
