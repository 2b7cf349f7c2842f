#pragma once

#include <memory>

#include "skymodel/predictor.hpp"

namespace skymodel {

/// The adjoint of predicting a Stokes I image. Each pixel gains the real part of
/// sum weight V exp(-2 pi i (ul + vm + w(n - 1))), with no division by n. Divide by the sum of what
/// the calls return to get Jy/beam. Threads may share an Imager, but not the pixels.
///
/// Samples that are flagged or not finite are left out, as are those whose weight is not positive.
/// Each call pays for whole FFTs, so give it as many rows as you can.
class Imager {
 public:
  /// Only the size, corner and steps of `geometry` are read. The rms error is within the accuracy
  /// of the image's rms, or of what as much noise would give. There can be no smearing.
  Imager(const Image& geometry, const Observation& observation, const Options& options = {});
  Imager(Imager&& other) noexcept;
  Imager& operator=(Imager&& other) noexcept;
  ~Imager();

  /// `pixels` is [y][x]. Those beyond the horizon are left alone. Returns the sum of the weights.
  double add_dirty(const VisibilityBlock& block, const View<double, 2>& pixels) const;
  /// The same, as if the data were those of 1 Jy at the phase centre.
  double add_psf(const VisibilityBlock& block, const View<double, 2>& pixels) const;

 private:
  class Plan;
  std::unique_ptr<const Plan> plan_;
};

}  // namespace skymodel
