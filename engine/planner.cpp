#include "engine/planner.hpp"

#include <algorithm>

#include <omp.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpu_layout.hpp"
#include "engine/gpus.hpp"
#include "engine/mixture.hpp"
#include "engine/outline.hpp"

namespace skymodel {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 6> methods = {"auto",     "reference", "direct",
                                                     "factored", "delay",     "grid"};

Explanation explanation_of(const Layout& layout, int workers) {
  return {outline_of(layout), seconds_per_row(layout) / workers};
}

bool uses(const Layout& layout, Method method) {
  if (method == Method::grid) return has_grid(layout);
  return std::ranges::any_of(layout, [&](const Segment& segment) {
    return std::ranges::count(segment.parts, method, &Part::method) > 0;
  });
}

void require_use_of(Method method, const Layout& layout) {
  if (uses(layout, method)) return;
  if (method == Method::grid) {
    fail(ErrorKind::unsupported,
         "the grid method can take none of this model: it needs points, or Gaussians of a few "
         "shapes, with smooth spectra, and a grid for at least the shortest baselines must fit in "
         "the memory; use the method auto");
  }
  fail(ErrorKind::unsupported,
       "the {} method can take none of this model: it needs points or Gaussians whose spectra are "
       "smooth and, at this accuracy, stay clear of zero; use the method auto or direct",
       to_string(method));
}

/// cuFFT is large, so it is looked for only if it is wanted.
Layout gpu_layout_here(const Sources& sources, const Options& options) {
  Layout layout = lay_out_for_gpu(sources, options);
  const bool transforms = uses(layout, Method::delay) || has_grid(layout);
  if (!transforms || cuda::why_no_cufft().empty()) return layout;
  return lay_out_for_gpu(sources, options, false);
}

Choice on_gpus(const Sources& sources, const Layout& layout, const Options& options,
               const std::vector<int>& gpus) {
  return {main_method(layout),
          cuda::checked_engine(sources, layout, options.accuracy, gpus),
          {},
          explanation_of(layout, static_cast<int>(gpus.size())),
          grid_bytes(layout)};
}

Choice on_named_gpus(const Sources& sources, const Options& options) {
  const std::vector<int> gpus = named_gpus(options);
  if (options.method >= Method::delay) require_cufft(options.method);
  const Layout layout = gpu_layout_here(sources, options);
  if (options.method > Method::direct && !sources.sources.empty()) {
    require_use_of(options.method, layout);
  }
  return on_gpus(sources, layout, options, gpus);
}

/// Has no engine if no GPU pays or none works.
Choice on_first_sound_gpu(const Sources& sources, const Layout& on_cpu, const Options& options) {
  const auto rows = static_cast<double>(options.expected_rows);
  const double seconds = seconds_left_for_a_gpu(
      rows * seconds_per_row(on_cpu),
      rows * static_cast<double>(sources.channels.size() * sources.planes.mixes.size()));
  Choice choice = {};
  std::vector<std::string> warnings;
  if (seconds > 0 && has_gpus(warnings)) {
    const Layout layout = gpu_layout_here(sources, options);
    const bool able = options.method <= Method::direct || uses(layout, options.method);
    if (able && rows * seconds_per_row(layout) < seconds) {
      try_each_gpu([&](int gpu) { choice = on_gpus(sources, layout, options, {gpu}); }, warnings);
    }
  }
  choice.warnings = std::move(warnings);
  return choice;
}

}  // namespace

Choice choose_for_components(const SkyModel& model, const Observation& observation,
                             const Options& options) {
  const auto sources = std::make_shared<const Sources>(model, observation, smearing_of(options));
  if (names_gpus(options)) return on_named_gpus(*sources, options);
  auto on_cpu = std::make_unique<Mixture>(sources, options, cpu::Cores{thread_count(options)});
  const Layout& layout = on_cpu->layout();
  const bool named = options.method > Method::direct && !sources->sources.empty();
  // With no typical uvw, each block gets its own grids, which are not in the layout.
  const bool gridded_later = named && options.method == Method::grid &&
                             options.typical_uvw.empty() &&
                             sources->batches.front().shape <= ShapeKind::gaussian;
  if (named && !gridded_later) require_use_of(options.method, layout);
  Choice choice = {};
  if (options.device == "auto") choice = on_first_sound_gpu(*sources, layout, options);
  if (choice.engine) return choice;
  const Method method = gridded_later ? Method::grid : main_method(layout);
  return {method, std::move(on_cpu), choice.warnings, explanation_of(layout, thread_count(options)),
          grid_bytes(layout)};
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
