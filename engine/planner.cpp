#include "engine/planner.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <omp.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "cpu/reference.hpp"
#include "cuda/cuda.hpp"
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

std::unique_ptr<Engine> on_named_cards(const Sources& sources, const Options& options) {
  const std::vector<int> cards = cards_named(options.device);
  const cuda::Survey survey = cuda::survey();
  if (survey.cards == 0) {
    fail(ErrorKind::device, "there is no CUDA device: {}; use the device \"cpu\"", survey.obstacle);
  }
  if (cards.back() >= survey.cards) {
    fail(ErrorKind::device, "there is no cuda:{}; the cards here are numbered from 0 to {}",
         cards.back(), survey.cards - 1);
  }
  return cuda::checked_direct(sources, options.accuracy, cards);
}

/// The rates are round figures for a desktop, not this machine's, so that the choice repeats.
bool pays_for_a_gpu(const Sources& sources, const Layout& on_cpu, const Options& options) {
  constexpr double cpu_cores = 5;
  constexpr double gpu_terms_per_second = 2e11;
  constexpr double copied_samples_per_second = 1e9;
  constexpr double start_up_seconds = 0.5;
  const double cells =
      static_cast<double>(options.expected_rows) * static_cast<double>(sources.channels.size());
  const double terms = cells * static_cast<double>(sources.sources.size());
  const double samples = cells * static_cast<double>(sources.planes.mixes.size());
  return start_up_seconds + samples / copied_samples_per_second + terms / gpu_terms_per_second <
         static_cast<double>(options.expected_rows) * seconds_per_row(on_cpu) / cpu_cores;
}

/// Null if no card works. A machine that simply has no GPU earns no warning.
std::unique_ptr<Engine> on_first_sound_card(const Sources& sources, double accuracy,
                                            std::vector<std::string>& warnings) {
  const cuda::Survey survey = cuda::survey();
  if (survey.broken) warnings.push_back(survey.obstacle + "; no GPU is used");
  for (int card = 0; card < survey.cards; ++card) {
    try {
      return cuda::checked_direct(sources, accuracy, {card});
    } catch (const Error& error) {
      warnings.push_back(fmt::format("{}; that GPU is not used", error.what()));
    }
  }
  return nullptr;
}

void require_a_grid(const Sources& sources, const Layout& layout, const Options& options) {
  const bool able = options.typical_uvw.empty()
                        ? std::ranges::count(sources.batches, Taper::none, &Batch::taper) > 0
                        : has_grid(layout);
  if (able) return;
  fail(ErrorKind::unsupported,
       "the grid method can take none of this model: it needs points with smooth spectra and no "
       "smearing, and a grid for at least the shortest baselines must fit in the memory; use the "
       "method auto");
}

void require_use_of(Method method, const Layout& layout) {
  for (const Segment& segment : layout) {
    if (std::ranges::count(segment.parts, method, &Part::method) > 0) return;
  }
  fail(ErrorKind::unsupported,
       "the {} method can take none of this model: it needs points or Gaussians whose spectra are "
       "smooth and, at this accuracy, stay clear of zero; use the method auto or direct",
       to_string(method));
}

}  // namespace

Choice choose_engine(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  if (options.method == Method::reference) {
    constexpr double seconds_a_term = 5e-8;
    const auto terms =
        static_cast<double>(model.components.size() * observation.frequencies.size());
    return {.method = Method::reference,
            .engine = std::make_unique<cpu::Reference>(model, observation, smearing_of(options)),
            .explanation = {{"every term by the reference"}, terms * seconds_a_term}};
  }
  const auto sources = std::make_shared<const Sources>(model, observation, smearing_of(options));
  if (options.device.starts_with("cuda")) {
    return {Method::direct, on_named_cards(*sources, options)};
  }
  auto on_cpu = std::make_unique<Mixture>(sources, options, cpu::Cores{thread_count(options)});
  const Layout& layout = on_cpu->layout();
  Choice choice = {main_method(layout), nullptr};
  if (options.method == Method::grid && !sources->sources.empty()) {
    require_a_grid(*sources, layout, options);
    if (options.typical_uvw.empty()) choice.method = Method::grid;
  } else if (options.method > Method::direct && !sources->sources.empty()) {
    require_use_of(options.method, layout);
  }
  if (options.device == "auto" && options.method <= Method::direct &&
      pays_for_a_gpu(*sources, layout, options)) {
    choice.engine = on_first_sound_card(*sources, options.accuracy, choice.warnings);
    if (choice.engine) choice.method = Method::direct;
  }
  if (choice.engine) return choice;
  choice.explanation = {outline_of(layout), seconds_per_row(layout) / thread_count(options)};
  choice.engine = std::move(on_cpu);
  return choice;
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
  if (options.method > Method::direct) {
    fail(ErrorKind::usage,
         "the {} method runs only on the CPU; use the device \"cpu\", or the method direct",
         to_string(options.method));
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
    devices.push_back({fmt::format("cuda:{}", card), cuda::describe(card), {Method::direct}});
  }
  return devices;
}

}  // namespace skymodel
