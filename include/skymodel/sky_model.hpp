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
  list,         ///< The fluxes of a FluxList, and no terms.
};

/// What a list gives between and beyond its frequencies.
enum class Interpolation {
  /// All four parameters follow the index of I between two entries, or beyond the last two. Where I
  /// is zero or changes sign, each is linear.
  power_law,
  linear,   ///< Also beyond the ends.
  nearest,  ///< The lower entry, if two are as near.
  spline,   ///< Cubic and not-a-knot, or linear with under four entries. Undefined beyond the ends.
  none,     ///< Undefined more than 1 Hz from an entry.
};

struct FluxList {
  std::vector<double> frequencies = {};  ///< Rising.
  std::vector<Stokes> fluxes = {};
  Interpolation interpolation = Interpolation::power_law;
};

/// Flat when there are no terms and no list. Q, U and V keep their ratio to I, unless they have
/// terms of their own or are listed.
struct Spectrum {
  using PolarisedTerms = std::array<std::vector<double>, 3>;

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
  /// For that law. The component's own flux then serves only to rank it and in summaries.
  std::shared_ptr<const FluxList> list = {};
  /// Those of Q, U and V, by the same law. `terms` are then for I alone.
  std::shared_ptr<const PolarisedTerms> polarised_terms = {};
};

enum class ShapeKind {
  point,
  gaussian,
  disk,    ///< Uniformly bright.
  sphere,  ///< Uniform and optically thin.
  ring,    ///< Infinitely thin.
  /// A sum of Gauss-Hermite functions. The term of order (0, 0) is the Gaussian of the same axes.
  shapelet,
};

/// Adds value i^(n1 + n2) B_n1(k major along) B_n2(-k minor across) to the visibility of unit flux.
/// B_n(t) is H_n(t) exp(-t^2 / 2) / sqrt(2^n n!), and k is pi / sqrt(2 ln 2). With p the position
/// angle, along is u sin p + v cos p and across is u cos p - v sin p, in wavelengths.
struct ShapeletTerm {
  int n1 = 0;
  int n2 = 0;
  double value = 0;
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
  /// Unless it is absolute: the shape is drawn in the plane of l and m, and then projected on to
  /// the sky, as CASA's are. It sees (u - w l / n, v - w m / n).
  bool projected = false;
  std::shared_ptr<const std::vector<ShapeletTerm>> terms = {};  ///< Of a shapelet.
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
