#pragma once

#include <complex>
#include <vector>

#include "core/engine.hpp"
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
  const std::vector<Lmn>& directions() const { return directions_; }

  /// Each component's flux at one frequency.
  std::vector<Stokes> fluxes(double frequency) const;

 private:
  /// The factor of smearing on one term.
  double smear(const Baseline& baseline, std::size_t channel, const Lmn& direction) const;
  SkyModel model_;
  Observation observation_;
  Smearing smearing_;
  std::vector<Lmn> directions_;
};

}  // namespace skymodel::cpu
