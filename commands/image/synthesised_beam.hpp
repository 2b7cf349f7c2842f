#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skymodel::commands {

/// An elliptical Gaussian, in radians.
struct SynthesisedBeam {
  double major = 0;  ///< Full widths at half maximum.
  double minor = 0;
  double position_angle = 0;  ///< Of the major axis, from north through east, within a right angle.
};

/// "8.12 x 6.2 arcsec at 23 deg"
std::string to_string(const SynthesisedBeam& beam);

/// Fits a Gaussian to the point spread function's main lobe, where it is above 0.35.
///
/// It needs no image. Weights are summed in cells of the uv plane that are a few per cent of their
/// distance across, and near its peak the function is then a short sum over those cells.
class BeamFit {
 public:
  /// About the longest baseline, in wavelengths.
  explicit BeamFit(double longest);

  /// In wavelengths.
  void add(double u, double v, double weight);

  /// Those of other samples may be added to these.
  std::span<double> sums() { return sums_; }

  /// Of all the samples.
  double weight() const;

  /// Empty if the main lobe has no end, as when the baselines lie on a line.
  std::optional<SynthesisedBeam> fit() const;

 private:
  double longest_;
  std::vector<double> sums_;  ///< For each cell: the weight, and that times u and v.
};

}  // namespace skymodel::commands
