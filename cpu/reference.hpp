#pragma once

#include <complex>
#include <vector>

#include "core/methods/engine.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::cpu {

/// The equation, term by term, on one thread in double precision. It shares no preparation with
/// the fast methods, so that it checks them.
class Reference : public Engine {
 public:
  Reference(SkyModel model, Observation observation, Smearing smearing = {});

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override { return "cpu"; }

  struct Lmn {
    double l, m, n_minus_1;
  };

  /// The sum of I^2 + Q^2 + U^2 + V^2 over the components and pixels.
  double flux_power(double frequency) const;

  /// The most that |ul| + |vm| + |w(n - 1)| comes to, in metres. Of an image, it looks only at the
  /// outline of what has flux.
  double longest_path(const Baseline& baseline) const;

 private:
  /// I, Q, U and V, for each row of a block.
  using Sums = std::vector<std::array<std::complex<double>, 4>>;

  /// Each is false if it was cancelled. `channel` is the observation's.
  bool add_components(const VisibilityBlock& block, std::size_t channel, Sums& sums,
                      Progress& progress) const;
  bool add_image(const Image& image, const VisibilityBlock& block, std::size_t channel, Sums& sums,
                 Progress& progress) const;

  /// The visibility of a point of 1 Jy.
  std::complex<double> fringe(const Baseline& baseline, std::size_t channel,
                              const Lmn& direction) const;
  /// The factor of smearing on one term.
  double smear(const Baseline& baseline, std::size_t channel, const Lmn& direction) const;

  SkyModel model_;
  Observation observation_;
  Smearing smearing_;
  std::vector<Lmn> directions_;  ///< Of the components.
};

}  // namespace skymodel::cpu
