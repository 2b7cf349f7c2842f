#pragma once

#include <functional>
#include <string>
#include <vector>

#include "skymodel/predictor.hpp"

namespace skymodel::commands {

/// What `devices --check` finds out about one GPU.
struct GpuRecord {
  struct Timing {
    Method method;
    double terms_per_second;  ///< From host to host, with a warm plan.
    double error;             ///< Scaled as in the accuracy contract.
  };

  std::string device;
  std::size_t trials_passed = 0;
  std::size_t trials_not_run = 0;  ///< For want of cuFFT.
  double worst_share = 0;          ///< The largest error of those that passed, over its accuracy.
  std::vector<Timing> timings = {};
  std::vector<std::string> failures = {};
};

/// Points scattered over half a degree, on baselines of up to 10 km, from 1 to 2 GHz.
struct BenchmarkSize {
  std::size_t rows = 10'000;
  std::size_t channels = 512;
  std::size_t components = 8192;
};

/// Runs every kernel against the reference, and then times the methods. A failure ends only its own
/// step.
GpuRecord check_gpu(int gpu, const BenchmarkSize& size = {},
                    const std::function<void(const std::string&)>& on_step = {});

}  // namespace skymodel::commands
