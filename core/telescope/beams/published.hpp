#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/telescope/beams/pattern.hpp"
#include "core/telescope/beams/round_beam.hpp"

// Fits to the measured beams of real dishes.

namespace skymodel {

/// A receiver's frequencies, in Hz.
struct ReceiverBand {
  bool holds(double frequency) const { return frequency >= low && frequency <= high; }

  double low, high;
};

struct RoundFit {
  std::shared_ptr<const RoundPattern> pattern;
  /// The angle where the fit ends at a frequency. The pattern is zero beyond it.
  std::function<double(double)> reach;
  std::vector<ReceiverBand> bands;
};

RoundFit evla_fit();
RoundFit vla_fit();
RoundFit gmrt_fit();
RoundFit atca_fit();
RoundFit wsrt_fit();

struct MeerkatBand {
  std::string_view name;
  ReceiverBand frequencies;
  std::shared_ptr<const Pattern> pattern;  ///< For a dish. The first feed is H, and the second V.
};

/// The most used comes first.
std::span<const MeerkatBand> meerkat_bands();

}  // namespace skymodel
