#pragma once

#include "core/imaging.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel {

/// An Imager's work, which can also take several blocks for the price of one set of FFTs.
class ImagingPlan {
 public:
  /// Throws an Error if the arguments are bad.
  ImagingPlan(Image frame, const Observation& observation, Options options);

  /// Returns the sum of the weights.
  double add(std::span<const VisibilityBlock> blocks, bool psf,
             const View<double, 2>& pixels) const;

 private:
  /// The sum of the weights, and the lattice that the rows with any need.
  std::pair<double, Triple> survey(std::span<const WeightedRows> blocks) const;
  std::optional<int> card_for(const GridDesign& design, std::size_t samples) const;

  Image geometry_;
  Options options_;
  PhaseSign sign_;
  Setting setting_;
  std::vector<std::complex<double>> responses_;
  PixelFrame frame_;
  GridDesigner designer_;
  std::optional<int> card_;  ///< The first that the device names.
};

}  // namespace skymodel
