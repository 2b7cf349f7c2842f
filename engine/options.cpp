#include "engine/options.hpp"

#include <algorithm>

#include <omp.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "cpu/isa.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpus.hpp"

namespace skymodel {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 6> methods = {"auto",     "reference", "direct",
                                                     "factored", "delay",     "grid"};

}  // namespace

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
  if (!(options.typical_interval >= 0 && options.typical_interval <= limits::interval_seconds)) {
    fail(ErrorKind::usage, "the typical interval is {:g} s; it must be from 0 to {:g}",
         options.typical_interval, limits::interval_seconds);
  }
  validate_device(options.device);
  if (names_gpus(options) && options.method == Method::reference) {
    fail(ErrorKind::usage,
         "the reference method runs only on the CPU, so that it shares no fault with a GPU; use "
         "the device \"cpu\", or another method");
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
  std::vector<DeviceInfo> devices = {
      {"cpu",
       fmt::format("{} threads, {}", thread_count({}), cpu::available_isas().front().name),
       {Method::reference, Method::direct, Method::factored, Method::delay, Method::grid}}};
  for (int gpu = 0, gpus = cuda::inventory().gpus; gpu < gpus; ++gpu) {
    devices.push_back(
        {fmt::format("cuda:{}", gpu), cuda::describe(gpu), {Method::direct, Method::factored}});
    if (!cuda::why_no_cufft().empty()) continue;
    for (const Method method : {Method::delay, Method::grid})
      devices.back().methods.push_back(method);
  }
  return devices;
}

}  // namespace skymodel
