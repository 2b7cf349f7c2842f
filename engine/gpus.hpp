#pragma once

#include <functional>
#include <string_view>

#include "core/base/warning.hpp"
#include "engine/costs/cost_model.hpp"
#include "skymodel/predictor.hpp"

// Which GPUs a device's name stands for.

namespace skymodel {

inline bool names_gpus(const Options& options) {
  return options.device.starts_with("cuda");
}

/// Those that "cuda" or "cuda:N,..." lists, in ascending order, whether or not they are there.
std::vector<int> gpus_named(std::string_view device);

/// Throws a usage Error if the name is none that Options::device takes.
void validate_device(std::string_view device);

/// In ascending order. Throws a device Error if any is missing.
std::vector<int> named_gpus(const Options& options);

/// Those of the first, which stands for all.
const CostModel& costs_on(const std::vector<int>& gpus, bool has_fft = true);

/// Throws a device Error unless cuFFT can be loaded.
void require_cufft(Method method);

/// Calls `use` with each of this rank's GPUs in turn, until it does not throw an Error. A machine
/// that simply has no GPU earns no warning.
void try_each_gpu(const std::function<void(int)>& use, Warnings& warnings);

}  // namespace skymodel
