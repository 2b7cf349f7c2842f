#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/host_device.hpp"
#include "core/methods/engine.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/profile.hpp"

// The model as the fast methods take it: plain arrays that can be copied to any device.

namespace skymodel {

struct Channel {
  double frequency = 0;
  double log_frequency = 0;
  double per_metre = 0;  ///< Wavelengths in a metre.
  double width = 0;      ///< How far `per_metre` varies across it; 0 without bandwidth smearing.
};

/// The axes of a shape. With uvw in wavelengths, let r^2 = (major . uvw)^2 + (minor . uvw)^2. A
/// Gaussian's visibility is 2^-(r^2), and a round shape's is round_profile(r). A shapelet's is
/// shapelet_profile(major . uvw, minor . uvw).
struct Ellipse {
  std::array<double, 3> major = {};
  std::array<double, 3> minor = {};
};

struct Source {
  Cosines direction;  ///< With n itself for unprojected rows.
  Ellipse ellipse;
};

/// How the Earth's turning moves the sources, for time smearing.
struct EarthRotation {
  /// How far a source's path difference moves in a row's interval, in metres.
  /// Either the row or the source may be a vector of them.
  template <typename Row, typename To>
  SKYMODEL_HOST_DEVICE auto sweep(Row u, Row v, Row w, Row interval, To l, To m,
                                  To n_minus_1) const {
    return interval *
           (u * (m * about_w - (n_minus_1 + n_offset) * about_v) + (w * about_v - v * about_w) * l);
  }

  [[gnu::always_inline]] bool turning() const { return about_v != 0 || about_w != 0; }

  double about_v = 0;  ///< Radians a second.
  double about_w = 0;
  double n_offset = 0;  ///< 1 if the phase has n - 1, and yet the centre does not follow the sky.
};

/// A part of a listed spectrum: a cubic in (frequency - origin), times (frequency / origin)^index.
/// It lasts from its start to that of the next, and the first also serves below its start.
struct SpectrumPiece {
  static constexpr int size = 7;  ///< As terms, which are these members in order.

  double start = 0;
  double origin = 0;
  double index = 0;
  std::array<double, 4> cubic = {};
};

/// A source's flux is weights * curve(channel), with Q and U turned by Faraday rotation.
struct Brightness {
  SKYMODEL_HOST_DEVICE Stokes at(const Channel& channel, const double* all_terms) const {
    if (channel.frequency < band_start || channel.frequency >= band_end) return {};
    return in_band(channel, all_terms);
  }

  SKYMODEL_HOST_DEVICE Stokes in_band(const Channel& channel, const double* all_terms) const {
    const double scale = curve(channel, all_terms);
    const Stokes flux = {scale * weights.i, scale * weights.q, scale * weights.u,
                         scale * weights.v};
    if (rotation_measure == 0) return flux;
    double sine = 0;
    double cosine = 0;
    sin_cos_of_turns(rotation_measure / (pi * channel.per_metre * channel.per_metre), sine, cosine);
    return {flux.i, flux.q * cosine - flux.u * sine, flux.u * cosine + flux.q * sine, flux.v};
  }

  SKYMODEL_HOST_DEVICE double curve(const Channel& channel, const double* all_terms) const {
    if (term_count == 0) return constant;
    if (law == SpectralLaw::list) {
      const double* const piece = piece_at(channel.frequency, all_terms);
      const double x = channel.frequency - piece[1];
      const double cubic = piece[3] + x * (piece[4] + x * (piece[5] + x * piece[6]));
      return piece[2] == 0 ? cubic : cubic * std::exp(piece[2] * std::log1p(x / piece[1]));
    }
    const bool logarithmic = law == SpectralLaw::logarithmic;
    const double x =
        logarithmic ? channel.log_frequency - reference : channel.frequency / reference - 1;
    double series = 0;
    for (int term = term_count; term-- > 0;) series = (series + all_terms[first_term + term]) * x;
    return logarithmic ? std::exp(series) : constant + series;
  }

  /// For a list, which is smooth only within each of its SpectrumPieces.
  SKYMODEL_HOST_DEVICE const double* piece_at(double frequency, const double* all_terms) const {
    const double* piece = all_terms + first_term;
    for (std::size_t left = term_count / SpectrumPiece::size; left > 1; left -= left / 2) {
      const double* const middle = piece + left / 2 * SpectrumPiece::size;
      if (*middle <= frequency) piece = middle;
    }
    return piece;
  }

  /// If so, samples of the curve could miss a narrow line.
  bool bends_between(double lowest, double highest, const double* all_terms) const {
    return law == SpectralLaw::list && piece_at(lowest, all_terms) != piece_at(highest, all_terms);
  }

  Stokes weights = {};
  double constant = 1;   ///< Of a list, its largest flux, which is only a guide.
  double reference = 0;  ///< The reference frequency, or its logarithm for that law.
  double rotation_measure = 0;
  double band_start = 0;
  double band_end = 0;
  std::size_t first_term = 0;
  int term_count = 0;
  SpectralLaw law = SpectralLaw::logarithmic;
};

/// The most sources that are summed in float before the sum moves to double.
inline constexpr int batch_size = 32;

/// What multiplies a term, apart from its flux and phase.
enum class Taper {
  none,
  gaussian,
  general,  ///< Any shape and any smearing, evaluated in double.
};

/// A run of sources of one shape. Every taper is real, so a shapelet's even and odd orders are two
/// sources, each in a batch of its own.
///
/// Sources that nearly coincide round alike, so their errors would grow with their number while
/// the accuracy contract allows only its square root. Each batch is therefore summed with an
/// arbitrary extra phase and gain, which are undone in double. That makes the batches' errors
/// independent, at no cost per term.
struct Batch {
  std::size_t first = 0;
  int count = 0;
  ShapeKind shape = ShapeKind::point;
  Taper taper = Taper::none;
  bool flat = true;  ///< No source has a spectrum.
  /// Added to each phase, in turns, and any taper is multiplied by 2^-shift.
  double shift = 0;
  /// Multiplies each flux.
  double gain = 1;
  /// The complex factor that undoes both. If `imaginary`, it also multiplies by i.
  double undo_real = 1;
  double undo_imag = 0;
  std::uint32_t shapelet = 0;  ///< Where its table starts in Sources::shapelets.
  bool imaginary = false;      ///< It has a shapelet's odd orders.
};

/// The observation, as one model's sums need it.
struct PreparedObservation {
  PreparedObservation(StokesPlanes needed, const Observation& observation, Smearing smearing);

  StokesPlanes planes;
  EarthRotation earth;
  std::vector<Channel> channels;
};

using SourceIndices = std::vector<std::uint32_t>;

/// A model's components, without its images. `sources` is their geometry, and `brightness` and
/// `terms` are their amplitudes. A component makes several sources if it is a shapelet, or if its
/// Stokes parameters have different spectra.
struct Sources : PreparedObservation {
  Sources(const SkyModel& model, const Observation& observation, Smearing smearing = {});

  /// The same observation, with only these sources, which must ascend.
  Sources subset(const SourceIndices& members) const;

  /// Calls `take(layer, flux)` for each Stokes plane at each of some frequencies in a source's
  /// band. Layers are numbered by plane first. Every method but `direct` gets its fluxes from here.
  template <typename Take>
  void visit_fluxes(std::size_t source, std::span<const Channel> nodes, Take&& take) const {
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      const Stokes flux = brightness[source].in_band(nodes[node], terms.data());
      for (int plane = 0; plane < planes.count; ++plane) {
        take(plane * nodes.size() + node, value_of(flux, planes.stokes[plane]));
      }
    }
  }

  const Batch& batch_of(std::size_t source) const;

  /// What its shape multiplies the visibility of one of a batch's sources by, in double and without
  /// dither or smearing. `uvw` is in wavelengths.
  std::complex<double> shape_factor(const Batch& batch, std::size_t source,
                                    const std::array<double, 3>& uvw) const;

  /// Whether sums in float keep the accuracy contract at `accuracy`.
  bool float_suffices(double accuracy) const;

  std::vector<Source> sources;
  std::vector<Brightness> brightness;  ///< One for each source.
  std::vector<double> terms;
  std::vector<Batch> batches;
  std::vector<double> shapelets;  ///< Tables for shapelet_profile().
  /// The frequencies at which so many listed spectra bend that runs of channels should end there.
  std::vector<double> shared_bends;

 private:
  explicit Sources(PreparedObservation known) : PreparedObservation(std::move(known)) {}
  /// `kind` gives the shape, the taper and any shapelet.
  void append(const Source& source, const Brightness& flux, const Batch& kind);
};

}  // namespace skymodel
