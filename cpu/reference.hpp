#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "core/methods/engine.hpp"
#include "cpu/reference_jones.hpp"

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

  /// The sum of I^2 + Q^2 + U^2 + V^2 over the components and pixels, as one row sees them.
  double flux_power(double frequency, const Baseline& baseline = {}, double time = 0) const;

  /// The most that |ul| + |vm| + |w(n - 1)| comes to, in metres. Of an image, it looks only at the
  /// outline of what has flux.
  double longest_path(const Baseline& baseline) const;

 private:
  /// A component or a pixel, at one frequency.
  struct Point {
    Lmn direction;
    Stokes flux;
    const Component* component = nullptr;
  };

  /// Visits the components, and then each line of each image, so that the rounding of a sum does
  /// not grow with millions of pixels. It stops at the first false.
  bool visit_points(double frequency,
                    const std::function<bool(std::span<const Point>)>& visit) const;
  /// Each point's flux, after the Jones terms of a row's two antennas.
  std::vector<StokesSum> apparent_fluxes(std::span<const Point> points, double frequency,
                                         const Baseline& baseline, double time) const;
  /// `channel` is the observation's.
  StokesSum sum_of(std::span<const Point> points, std::size_t channel, const Baseline& baseline,
                   double time) const;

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
