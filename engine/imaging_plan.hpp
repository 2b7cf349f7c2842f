#pragma once

#include "core/methods/grid/imaging.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel {

/// An Imager's work, which can also take a stream of blocks for the price of one set of FFTs.
class ImagingPlan {
 public:
  /// Throws an Error if the arguments are bad.
  ImagingPlan(const Image& frame, const Observation& observation, Options options);

  /// Returns the sum of the weights.
  double add(VisibilityBlock block, bool psf, const View<double, 2>& pixels) const;

  /// That of a grid of no size. Its first two axes are in turns a pixel.
  const GridReach& reach() const { return designer_.reach(); }
  /// Throws if there can be none.
  GridDesign design_for(const Triple& wavelengths) const;

  /// Throws if not even a pair of w-planes fits in `memory`.
  AdjointJob job_for(const GridDesign& design, std::size_t memory,
                     const View<double, 2>& pixels) const;

  /// `samples` is about how many the source has. Returns the device that did the work.
  std::string run(const AdjointJob& job, const RowSource& source, std::size_t samples) const;

 private:
  /// The sum of the weights, and the grid that the rows with any need.
  std::pair<double, Triple> survey(const WeightedRows& rows) const;
  std::optional<int> gpu_for(const GridDesign& design, std::size_t samples) const;

  Image geometry_;
  Options options_;
  PhaseSign sign_;
  PreparedObservation prepared_;
  std::vector<double> responses_;
  PixelFrame frame_;
  GridDesigner designer_;
  std::optional<int> gpu_;  ///< The first that the device names.
};

}  // namespace skymodel
