#pragma once

#include <array>
#include <cmath>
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
/// Gaussian's visibility is 2^-(r^2), and any other's is round_profile(r).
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
    const bool logarithmic = law == SpectralLaw::logarithmic;
    const double x =
        logarithmic ? channel.log_frequency - reference : channel.frequency / reference - 1;
    double series = 0;
    for (int term = term_count; term-- > 0;) series = (series + all_terms[first_term + term]) * x;
    return logarithmic ? std::exp(series) : constant + series;
  }

  Stokes weights = {};
  double constant = 1;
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

/// A run of sources of one shape.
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
  /// The complex factor that undoes both.
  double undo_real = 1;
  double undo_imag = 0;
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
/// `terms` are their amplitudes.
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

  /// Whether sums in float keep the accuracy contract at `accuracy`.
  bool float_suffices(double accuracy) const;

  std::vector<Source> sources;
  std::vector<Brightness> brightness;  ///< One for each source.
  std::vector<double> terms;
  std::vector<Batch> batches;

 private:
  explicit Sources(PreparedObservation known) : PreparedObservation(std::move(known)) {}
  void append(const Source& source, const Brightness& flux, ShapeKind shape, Taper taper);
};

}  // namespace skymodel
