#pragma once

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// Angles are in radians, fluxes in Jy and frequencies in Hz throughout.

namespace skymodel {

enum class Frame {
  j2000,  ///< J2000, FK5 and ICRS, taken as one: converting only one side would ruin VLBI.
  b1950,  ///< FK4 at equinox 1950.
};

struct Direction {
  double ra = 0;
  double dec = 0;
  Frame frame = Frame::j2000;
};

/// Direction cosines east and north of an origin. An absolute position is an origin alone.
struct Position {
  double l = 0;
  double m = 0;
  std::optional<Direction> origin = {};  ///< Empty: the phase centre of the data.
};

struct Stokes {
  double i = 0;
  double q = 0;
  double u = 0;
  double v = 0;
};

enum class StokesParameter { i, q, u, v };

/// With x = frequency / reference_frequency and terms c1, c2, ...
enum class SpectralLaw {
  logarithmic,  ///< I exp(c1 ln x + c2 (ln x)^2 + ...). One term is a power law.
  polynomial,   ///< I + c1 (x - 1) + c2 (x - 1)^2 + ..., with the terms in Jy.
};

/// Flat when there are no terms. Q, U and V keep their ratio to I.
struct Spectrum {
  SpectralLaw law = SpectralLaw::logarithmic;
  double reference_frequency = 0;
  std::vector<double> terms = {};
  /// The parameter that takes the place of I in a polynomial.
  StokesParameter parameter = StokesParameter::i;
  /// In rad/m^2. Q + iU is given at zero wavelength, and turns by exp(2 i RM wavelength^2).
  double rotation_measure = 0;
  /// The flux is zero below the start, and from the end upwards.
  double band_start = 0;
  double band_end = std::numeric_limits<double>::infinity();
};

enum class ShapeKind {
  point,
  gaussian,
  disk,    ///< Uniformly bright.
  sphere,  ///< Uniform and optically thin.
  ring,    ///< Infinitely thin.
};

/// The axes are full widths: at half maximum for a Gaussian, and from edge to edge for the others.
struct Shape {
  ShapeKind kind = ShapeKind::point;
  double major = 0;
  double minor = 0;
  double position_angle = 0;  ///< Of the major axis, from north through east.
  /// Whether the shape lies on the sky, with north towards the pole. If not, it lies in the plane
  /// of l and m, with north along the m axis, wherever the phase centre is.
  bool absolute = false;
};

struct Component {
  Position position = {};
  Stokes flux = {};  ///< Integrated, at the reference frequency, and before any Jones term.
  Spectrum spectrum = {};
  Shape shape = {};
  std::string name = {};
  std::string patch = {};  ///< The name of a group of components.
};

/// Points on a regular grid of direction cosines, as in a SIN projection. Pixel (x, y) is at
/// corner + x step_x + y step_y. Those beyond the horizon must be zero.
struct Image {
  /// [y][x], in Jy. Plans share the pixels, which must not change while any is alive.
  using Pixels = std::shared_ptr<const std::vector<float>>;

  std::size_t width = 0;
  std::size_t height = 0;
  Position corner = {};
  std::array<double, 2> step_x = {};  ///< In l and m.
  std::array<double, 2> step_y = {};
  /// For I, Q, U and V, the coefficients of 1, t, t^2 and so on. A parameter that is 0 has none.
  std::array<std::vector<Pixels>, 4> coefficients = {};
  /// t = (frequency - reference_frequency) / frequency_scale
  double reference_frequency = 0;
  double frequency_scale = 0;
  /// The flux is zero below the start, and from the end upwards.
  double band_start = 0;
  double band_end = std::numeric_limits<double>::infinity();
};

/// The sky, apart from any observation of it.
struct SkyModel {
  std::vector<Component> components = {};
  std::vector<Image> images = {};
};

}  // namespace skymodel
