#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "core/methods/jones/jones_sum.hpp"
#include "core/methods/plan.hpp"
#include "core/sky/image_sky.hpp"

// A GPU can accept every call and still compute wrongly, so its kernels are tried on small problems
// with known answers before they are trusted.

namespace skymodel {

/// A small problem that reaches certain kernels.
struct Trial {
  /// With `ellipses`, every Gaussian has one of its own. With `jones`, the components are under a
  /// Jones term, which is a scalar if there is one plane. `air` is no sky, but some steps of air.
  enum class Sky { components, ellipses, image, adjoint, jones, air };
  auto operator<=>(const Trial&) const = default;

  /// "direct, Gaussians, 2 planes, uneven channels, accuracy 1e-05"
  std::string name() const;

  bool needs_cufft() const {
    return sky != Sky::jones && (method == Method::delay || method == Method::grid);
  }

  /// Against the reference, and scaled as in the accuracy contract. Throws if the GPU fails a call.
  double error_on(int gpu) const;

  Method method;
  double accuracy;
  Sky sky = Sky::components;
  Taper taper = Taper::none;
  int planes = 1;
  bool even = true;
};

/// Between them, these launch every kernel.
std::set<Trial> all_trials();

/// Throws a device Error unless the GPU passes. It is not asked again while it has any plan.
void require_passed(const Trial& trial, int gpu);

inline constexpr Trial adjoint_trial = {Method::grid, 1e-9, Trial::Sky::adjoint};
inline constexpr Trial air_trial = {Method::direct, 1e-5, Trial::Sky::air};

/// A plan on some GPUs, in ascending order, each of which has passed the trials of its kernels.
std::unique_ptr<Engine> checked_engine(const Sources& sources, const Plan& plan, double accuracy,
                                       const std::vector<int>& gpus);

/// The same for an image, whose grid is held whole.
std::unique_ptr<Engine> checked_engine(const ImageSky& sky, const GridPlan& plan,
                                       const std::vector<int>& gpus);

/// The same for tables of Jones terms.
std::shared_ptr<const JonesSum> checked_jones_sum(const Observation& observation,
                                                  const std::vector<int>& gpus);

}  // namespace skymodel
