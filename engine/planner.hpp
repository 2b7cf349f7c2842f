#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/methods/engine.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel {

struct Choice {
  Method method;
  std::unique_ptr<const Engine> engine;
  std::vector<std::string> warnings = {};
  Explanation explanation = {};
  std::size_t grid_bytes = 0;  ///< That it keeps.
};

/// Picks the method and the device, and builds the engine. The arguments have been validated.
Choice choose_engine(const SkyModel& model, const Observation& observation, const Options& options);

/// The same, for the model's components alone.
Choice choose_for_components(const SkyModel& model, const Observation& observation,
                             const Options& options);

/// Throws a usage Error if an option is out of range.
void validate(const Options& options);

inline Smearing smearing_of(const Options& options) {
  return {options.time_smearing, options.bandwidth_smearing};
}

/// The number of threads that `options` stands for.
int thread_count(const Options& options);

std::string_view to_string(Method method);
Method method_named(std::string_view name);
std::vector<std::string> method_names();

struct DeviceInfo {
  std::string name;  ///< As Options::device takes it.
  std::string description;
  std::vector<Method> methods;
};

/// The devices that work here.
std::vector<DeviceInfo> available_devices();

}  // namespace skymodel
