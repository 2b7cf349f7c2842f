#include "engine/planner.hpp"

#include <algorithm>

#include <omp.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "cpu/direct.hpp"
#include "cpu/reference.hpp"

namespace skymodel {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 3> methods = {"auto", "reference", "direct"};

}  // namespace

Choice choose_engine(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  if (options.device.starts_with("cuda")) {
    fail(ErrorKind::device, "this build of skymodel has no CUDA engine; use the device \"cpu\"");
  }
  if (options.method == Method::reference) {
    return {Method::reference, std::make_unique<cpu::Reference>(model, observation)};
  }
  return {Method::direct, std::make_unique<cpu::Direct>(Sources(model, observation),
                                                        options.accuracy, thread_count(options))};
}

void validate(const Options& options) {
  if (!(options.accuracy >= limits::tightest_accuracy &&
        options.accuracy <= limits::loosest_accuracy)) {
    fail(ErrorKind::usage, "the accuracy is {:g}; it must be from {:g} to {:g}", options.accuracy,
         limits::loosest_accuracy, limits::tightest_accuracy);
  }
  if (options.threads < 0 || options.threads > limits::threads) {
    fail(ErrorKind::usage, "the thread count is {}; it must be from 1 to {}, or 0 for every core",
         options.threads, limits::threads);
  }
  const std::string& device = options.device;
  if (device != "auto" && device != "cpu" && device != "cuda" && !device.starts_with("cuda:")) {
    fail(ErrorKind::usage, "the device is {}; it must be auto, cpu, cuda or cuda:N,...",
         quote(device));
  }
}

int thread_count(const Options& options) {
  return options.threads > 0 ? options.threads : omp_get_max_threads();
}

std::string_view to_string(Method method) {
  return methods.at(static_cast<std::size_t>(method));
}

Method method_named(std::string_view name) {
  const auto* const found = std::ranges::find(methods, name);
  if (found == methods.end()) fail(ErrorKind::usage, "there is no method {}", quote(name));
  return static_cast<Method>(found - methods.begin());
}

std::vector<std::string> method_names() {
  return {methods.begin(), methods.end()};
}

std::vector<DeviceInfo> available_devices() {
  return {{"cpu",
           fmt::format("{} threads, {}", thread_count({}), cpu::available_isas().front().name),
           {Method::reference, Method::direct}}};
}

}  // namespace skymodel
