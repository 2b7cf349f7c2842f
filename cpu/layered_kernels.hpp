#pragma once

#include "core/methods/plan.hpp"
#include "cpu/packed_sources.hpp"

// The kernels of the factored and delay methods. Complex arrays are real and imaginary in turn.

namespace skymodel::cpu {

/// The sources that are prepared together, and stay in the first-level cache while they are used.
inline constexpr std::size_t stage_size = 64;

/// The most channels that the factored kernel takes at once. Its arrays are padded to this.
inline constexpr std::size_t factored_granule = 128;

template <typename Real>
struct FactoredRow {
  ChannelRun run;
  Real* amplitudes;  ///< Scratch for stage_size x layers.
  Real* sums;        ///< Scratch, as large as `layers`.
  Real* layers;      ///< The result, [layer][channel].
  std::size_t padded_channels;
};

/// Sources that nearly coincide would round alike, so each is given a phase that is then undone.
template <typename Real>
struct Dither {
  static constexpr std::size_t size = 256;
  std::array<double, size> turns;
  std::array<Real, size> cos;
  std::array<Real, size> sin;
};

/// The periodic axis of delay, and how to spread on to it.
template <typename Real>
struct DelayAxis {
  std::size_t cells;
  double carrier;  ///< The frequency that has no turns a cell, in wavelengths a metre.
  double step;
  int width;
  int moments;
  const Real* taps;  ///< [tap][moment][2]: each of the kernel's coefficients, twice.
  const Dither<Real>* dither;
};

/// When a cluster covers few cells, they are repeated to fill about this many bytes.
inline constexpr std::size_t repeated_cell_bytes = 8192;

template <typename Real>
struct DelayRow {
  Real* amplitudes;  ///< Scratch for stage_size x layers.
  Real* moments;     ///< [cell][layer][moment], with a margin of a width. Zero before and after.
  Real* grids;       ///< [layer][cell], which is added to.
};

/// How each channel is made of neighbouring points of a comb.
template <typename Real>
struct CombTaps {
  std::size_t channels;
  int taps;  ///< A multiple of 8.
  const std::uint32_t* first_taps;
  const Real* weights;  ///< [channel][tap][2]: each weight, twice.
};

}  // namespace skymodel::cpu
