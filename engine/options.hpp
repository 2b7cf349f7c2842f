#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/methods/engine.hpp"
#include "skymodel/predictor.hpp"

// What Options may hold, and what they stand for.

namespace skymodel {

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
