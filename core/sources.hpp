#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/geometry.hpp"
#include "core/host_device.hpp"
#include "core/polarisation.hpp"

// The model as the fast methods take it: plain arrays that can be copied to any device.

namespace skymodel {

struct Channel {
  double frequency = 0;
  double log_frequency = 0;
  double per_metre = 0;  ///< Wavelengths in a metre.
};

/// With u and v in wavelengths, G = 2^-(along^2 + across^2), where along = major_u u + major_v v.
struct Ellipse {
  double major_u = 0;
  double major_v = 0;
  double minor_u = 0;
  double minor_v = 0;
};

struct Source {
  Cosines direction;
  Ellipse ellipse;
};

/// A source's flux in plane p is weights[p] * curve(channel).
struct Brightness {
  SKYMODEL_HOST_DEVICE double curve(const Channel& channel, const double* all_terms) const {
    if (term_count == 0) return constant;
    const bool logarithmic = law == SpectralLaw::logarithmic;
    const double x =
        logarithmic ? channel.log_frequency - reference : channel.frequency / reference - 1;
    double series = 0;
    for (int term = term_count; term-- > 0;) series = (series + all_terms[first_term + term]) * x;
    return logarithmic ? std::exp(series) : constant + series;
  }

  std::array<double, max_planes> weights = {};
  double constant = 1;
  double reference = 0;  ///< The reference frequency, or its logarithm for that law.
  std::size_t first_term = 0;
  int term_count = 0;
  SpectralLaw law = SpectralLaw::logarithmic;
};

/// The most sources that are summed in float before the sum moves to double.
inline constexpr int batch_size = 32;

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
  bool flat = true;  ///< No source has a spectrum.
  /// Added to each phase, in turns, and taken from each Gaussian's exponent.
  double shift = 0;
  /// Multiplies each flux.
  double gain = 1;
  /// The complex factor that undoes both.
  double undo_real = 1;
  double undo_imag = 0;
};

struct Sources {
  Sources(const SkyModel& model, const Observation& observation);

  /// Whether sums in float keep the accuracy contract at `accuracy`.
  bool float_suffices(double accuracy) const;

  Planes planes;
  std::vector<Channel> channels;
  std::vector<Source> sources;
  std::vector<Brightness> brightness;  ///< One for each source.
  std::vector<double> terms;
  std::vector<Batch> batches;
};

}  // namespace skymodel
