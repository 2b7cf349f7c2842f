#include "engine/planner.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <omp.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpu_layout.hpp"
#include "engine/mixture.hpp"
#include "engine/outline.hpp"

namespace skymodel {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 6> methods = {"auto",     "reference", "direct",
                                                     "factored", "delay",     "grid"};

/// The cards that "cuda" or "cuda:N,..." names, in ascending order.
std::vector<int> cards_named(std::string_view device) {
  if (device == "cuda") return {0};
  constexpr std::string_view prefix = "cuda:";
  std::set<int> cards;
  bool well_formed = device.starts_with(prefix);
  for (std::size_t first = prefix.size(); well_formed && first <= device.size();) {
    const std::size_t last = std::min(device.find(',', first), device.size());
    int card = -1;
    const char* const end = std::from_chars(device.data() + first, device.data() + last, card).ptr;
    well_formed = end == device.data() + last && card >= 0 && cards.insert(card).second;
    first = last + 1;
  }
  if (!well_formed) {
    fail(ErrorKind::usage,
         "the device is {}; it must be auto, cpu, cuda, or cuda: and a list of different card "
         "numbers, such as cuda:0,1",
         quote(device));
  }
  return {cards.begin(), cards.end()};
}

Explanation explanation_of(const Layout& layout, int workers) {
  return {outline_of(layout), seconds_per_row(layout) / workers};
}

bool uses(const Layout& layout, Method method) {
  return std::ranges::any_of(layout, [&](const Segment& segment) {
    return std::ranges::count(segment.parts, method, &Part::method) > 0;
  });
}

void require_use_of(Method method, const Layout& layout) {
  if (uses(layout, method)) return;
  fail(ErrorKind::unsupported,
       "the {} method can take none of this model: it needs points or Gaussians whose spectra are "
       "smooth and, at this accuracy, stay clear of zero; use the method auto or direct",
       to_string(method));
}

/// cuFFT is large, so it is looked for only if it is wanted.
Layout gpu_layout_here(const Sources& sources, const Options& options) {
  Layout layout = lay_out_for_gpu(sources, options);
  if (!uses(layout, Method::delay) || cuda::fft_obstacle().empty()) return layout;
  return lay_out_for_gpu(sources, options, false);
}

Choice on_named_cards(const Sources& sources, const Options& options) {
  const std::vector<int> cards = cards_named(options.device);
  const cuda::Survey survey = cuda::survey();
  if (survey.cards == 0) {
    fail(ErrorKind::device, "there is no CUDA device: {}; use the device \"cpu\"", survey.obstacle);
  }
  if (cards.back() >= survey.cards) {
    fail(ErrorKind::device, "there is no cuda:{}; the cards here are numbered from 0 to {}",
         cards.back(), survey.cards - 1);
  }
  if (options.method == Method::delay && !cuda::fft_obstacle().empty()) {
    fail(ErrorKind::device,
         "the delay method needs cuFFT on a GPU, but {}; install it or add its folder to "
         "LD_LIBRARY_PATH, or use the method auto or the device \"cpu\"",
         cuda::fft_obstacle());
  }
  const Layout layout = gpu_layout_here(sources, options);
  if (options.method > Method::direct && !sources.sources.empty()) {
    require_use_of(options.method, layout);
  }
  return {main_method(layout),
          cuda::checked_engine(sources, layout, options.accuracy, cards),
          {},
          explanation_of(layout, static_cast<int>(cards.size()))};
}

/// The seconds that a GPU has left for its sums, if it is to beat the CPU. The rates are round
/// figures for a desktop, not this machine's, so that the choice repeats.
double seconds_left_for_a_gpu(const Sources& sources, const Layout& on_cpu,
                              const Options& options) {
  constexpr double cpu_cores = 5;
  constexpr double copied_samples_per_second = 1e9;
  constexpr double start_up_seconds = 0.5;
  const auto samples = static_cast<double>(sources.channels.size() * sources.planes.mixes.size());
  return static_cast<double>(options.expected_rows) *
             (seconds_per_row(on_cpu) / cpu_cores - samples / copied_samples_per_second) -
         start_up_seconds;
}

/// Has no engine if no card pays or none works. A machine that simply has no GPU earns no warning.
Choice on_first_sound_card(const Sources& sources, const Layout& on_cpu, const Options& options) {
  Choice none = {Method::direct, nullptr};
  const double seconds = seconds_left_for_a_gpu(sources, on_cpu, options);
  if (seconds <= 0) return none;
  const cuda::Survey survey = cuda::survey();
  if (survey.broken) none.warnings.push_back(survey.obstacle + "; no GPU is used");
  if (survey.cards == 0) return none;
  const Layout layout = gpu_layout_here(sources, options);
  if (options.method > Method::direct && !uses(layout, options.method)) return none;
  if (static_cast<double>(options.expected_rows) * seconds_per_row(layout) >= seconds) return none;
  for (int card = 0; card < survey.cards; ++card) {
    try {
      return {main_method(layout), cuda::checked_engine(sources, layout, options.accuracy, {card}),
              none.warnings, explanation_of(layout, 1)};
    } catch (const Error& error) {
      none.warnings.push_back(fmt::format("{}; that GPU is not used", error.what()));
    }
  }
  return none;
}

void require_a_grid(const Sources& sources, const Layout& layout, const Options& options) {
  const bool able = options.typical_uvw.empty()
                        ? sources.batches.front().shape <= ShapeKind::gaussian
                        : has_grid(layout);
  if (able) return;
  fail(ErrorKind::unsupported,
       "the grid method can take none of this model: it needs points, or Gaussians of a few "
       "shapes, with smooth spectra, and a grid for at least the shortest baselines must fit in "
       "the memory; use the "
       "method auto");
}

}  // namespace

Choice choose_for_components(const SkyModel& model, const Observation& observation,
                             const Options& options) {
  const auto sources = std::make_shared<const Sources>(model, observation, smearing_of(options));
  if (options.device.starts_with("cuda")) return on_named_cards(*sources, options);
  auto on_cpu = std::make_unique<Mixture>(sources, options, cpu::Cores{thread_count(options)});
  const Layout& layout = on_cpu->layout();
  const bool gridded = options.method == Method::grid && !sources->sources.empty();
  if (gridded) {
    require_a_grid(*sources, layout, options);
  } else if (options.method > Method::direct && !sources->sources.empty()) {
    require_use_of(options.method, layout);
  }
  Choice choice = {};
  if (options.device == "auto" && options.method != Method::grid)
    choice = on_first_sound_card(*sources, layout, options);
  if (choice.engine) return choice;
  // With no typical uvw, the grids are not in the layout.
  const Method method = gridded && options.typical_uvw.empty() ? Method::grid : main_method(layout);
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
  if (options.device == "auto" || options.device == "cpu") return;
  cards_named(options.device);
  if (options.method == Method::grid) {
    fail(ErrorKind::usage,
         "the grid method runs only on the CPU; use the device \"cpu\", or another method");
  }
  if (options.method == Method::reference) {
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
  for (int card = 0, cards = cuda::survey().cards; card < cards; ++card) {
    devices.push_back(
        {fmt::format("cuda:{}", card), cuda::describe(card), {Method::direct, Method::factored}});
    if (cuda::fft_obstacle().empty()) devices.back().methods.push_back(Method::delay);
  }
  return devices;
}

}  // namespace skymodel
