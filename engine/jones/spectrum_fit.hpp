#pragma once

#include "engine/jones/apparent_fluxes.hpp"

namespace skymodel {

/// Polynomials for the apparent spectra of some points, under a term that all antennas share. Their
/// variable runs from -1 at the lowest frequency to 1 at the highest.
struct SpectrumFit {
  /// Of the accuracy.
  static constexpr double share = 1.0 / 8;

  /// How many frequencies to sample, going by some of the points. Zero if they are too rough.
  int samples_needed(const SkyPoints& points) const;

  /// Gets a point, one of its Stokes parameters and the coefficients of 1, t, t^2 and so on, unless
  /// they are negligible. It is called from several threads.
  using Take = std::function<void(std::size_t, std::size_t, std::span<const double>)>;

  /// Returns the points that the samples do not serve, which are not taken.
  std::vector<std::size_t> fit(const SkyPoints& points, int samples, const Take& take) const;

  double middle() const { return (lowest.frequency + highest.frequency) / 2; }
  double half_width() const { return (highest.frequency - lowest.frequency) / 2; }

  const TermAtTime& term;
  Channel lowest;
  Channel highest;
  double accuracy;
  double rounding;  ///< Relative, of the type that will hold the coefficients.
  int threads;
};

}  // namespace skymodel
