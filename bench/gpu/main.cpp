// Times the CUDA engine, and checks every answer.
//
//   bench-gpu [methods] [sweeps] [command] [--tiny]
//
//   methods  Each against the memo's kernel, in four streams and one, with and without transfers
//   sweeps   Each tuning choice against the default
//   command  The command's compute on a Measurement Set, against the library's on the same job
//   --tiny   Problems that the emulation has time for, to test this program. Its figures mean
//   nothing.

#include <algorithm>
#include <cstdio>
#include <set>

#include <unistd.h>

#include "bench/gpu/contest.hpp"
#include "commands/simulate/simulate.hpp"
#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "cuda/cuda.hpp"
#include "engine/options.hpp"

namespace skymodel::bench {
namespace {

constexpr std::size_t most_components = 8192;
constexpr std::size_t components_of_hi = 68'796;

/// Makes the problems, at their real size or tiny.
struct Scale {
  Contest contest(std::string_view name, std::size_t components,
                  std::size_t rows = SIZE_MAX) const {
    Workload workload =
        make_workload(name, tiny ? std::min<std::size_t>(components, 3) : components);
    workload.uvw.resize(3 * std::min(workload.rows(), tiny ? 4 : rows));
    if (tiny) {
      workload.observation.frequencies.resize(16);
      for (double& metres : workload.uvw) metres /= 100;
    }
    return {std::string(name), std::move(workload), seconds()};
  }

  double seconds() const { return tiny ? 0 : 0.2; }

  bool tiny = false;
};

void report_target(std::string_view what, double value, double target) {
  fmt::print("{:<58}{:>9.3g}  target {:g}: {}\n", what, value, target,
             value >= target ? "met" : "MISSED");
}

void compare_methods(const Scale& scale) {
  Contest::print_heading();
  struct Results {
    Times four;
    Times one;
    Times memo;
    Times chosen;
    double terms;
  };
  const auto compare = [&](std::size_t components) {
    Contest contest = scale.contest("memo", components);
    for (const Method method : {Method::factored, Method::delay}) contest.by(method);
    return Results{contest.by(Method::direct),
                   contest.by(Method::direct, ", 1 stream", {.streams = 1}), contest.memo(),
                   contest.by(Method::automatic), contest.terms()};
  };
  const double transfer_seconds = compare(1).four.pinned;
  for (const std::size_t components : {8, 64, 256, 1024}) compare(components);
  const Results largest = compare(most_components);
  const auto balance = static_cast<std::size_t>(
      std::ceil(most_components * transfer_seconds / largest.four.kernels));
  const Results balanced = compare(balance);
  Contest tight = scale.contest("memo", 1024);
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    tight.by(method, {}, {}, 1e-9);
  }
  for (const std::string_view name : {"wide", "hi"}) {
    Contest contest = scale.contest(name, most_components);
    for (const Method method : {Method::direct, Method::delay, Method::grid, Method::automatic})
      contest.by(method);
  }

  Contest large = scale.contest("hi", components_of_hi);
  const double hi_rate = large.terms() / large.by(Method::automatic).pinned;

  fmt::print("\nThe targets are for an H100.\n");
  report_target("Speed over the memo's kernel, 8192 components",
                largest.memo.pinned / largest.four.pinned, 1);
  report_target("Terms/s host to host by direct, 8192 components",
                largest.terms / largest.four.pinned, 1.5e12);
  report_target("Terms/s host to host by auto, 8192 components",
                largest.terms / largest.chosen.pinned, 1e13);
  report_target(fmt::format("Four streams over one, in balance at {} components", balance),
                balanced.one.pinned / balanced.four.pinned, 1.5);
  report_target("Terms/s host to host for hi, 68796 components", hi_rate, 1e13);
}

/// Prints the speed with each value of one choice, over that with the defaults.
template <typename Value>
void sweep(Contest& contest, Method method, double usual_seconds, std::string_view name,
           Value cuda::StreamOptions::*choice, std::initializer_list<int> values, Value unit = 1) {
  fmt::print("  {:<14}", name);
  for (const int value : values) {
    cuda::StreamOptions options;
    options.*choice = value * unit;
    const bool usual = options == cuda::StreamOptions();
    const double seconds = usual ? usual_seconds : contest.pinned_seconds(method, options);
    fmt::print("{:>5}{} {:.2f}", value, usual ? '*' : ':', usual_seconds / seconds);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void sweep_choices(const Scale& scale) {
  struct Job {
    std::string_view workload;
    std::size_t components;
    Method method;
    std::size_t rows = SIZE_MAX;
  };
  fmt::print(
      "\nSpeed from host to host, over that of the default (*). See cuda/streams/workspace.hpp.\n");
  for (const Job& job : {Job{"memo", 64, Method::direct},
                         {"memo", most_components, Method::direct},
                         {"memo", most_components, Method::direct, 64},
                         {"memo", 256, Method::factored},
                         {"hi", most_components, Method::delay}}) {
    using cuda::StreamOptions;
    Contest contest = scale.contest(job.workload, job.components, job.rows);
    const double usual = contest.pinned_seconds(job.method, {});
    fmt::print("{}, {} components, {}{}: {:.3g} terms/s\n", job.workload, job.components,
               job.rows == SIZE_MAX ? "" : fmt::format("{} rows, ", job.rows),
               to_string(job.method), contest.terms() / usual);
    const std::size_t mebibyte = scale.tiny ? 64 << 10 : 1 << 20;
    sweep(contest, job.method, usual, "chunk MiB", &StreamOptions::chunk_bytes, {1, 4, 16, 64},
          mebibyte);
    sweep(contest, job.method, usual, "streams", &StreamOptions::streams, {1, 2, 4, 8});
    sweep(contest, job.method, usual, "waves", &StreamOptions::waves, {1, 2, 4});
    if (job.method == Method::delay) continue;
    sweep(contest, job.method, usual, "tile columns", &StreamOptions::tile_columns, {1, 2, 4, 8});
  }
}

class ScratchSet {
 public:
  ScratchSet() = default;
  ScratchSet(const ScratchSet&) = delete;
  ScratchSet& operator=(const ScratchSet&) = delete;
  ~ScratchSet() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("bench-gpu-{}.ms", getpid());
};

/// The memo's sky and band, on a longer track. The command checks its own answer.
void compare_command(const Scale& scale) {
  const std::size_t times = scale.tiny ? 1 : 144;
  io::Simulation simulation = {.centre = Direction{1, 45 * degree},
                               .frequency = 1.5e9,
                               .bandwidth = 1e9,
                               .channels = scale.tiny ? 16U : 512U,
                               .format = io::SimulationFormat::measurement_set};
  simulation.hours = static_cast<double>(times) * simulation.interval / 3600;
  const ScratchSet set;
  io::simulate(simulation, {.output = set.path, .compute = {"cpu"}});

  Workload workload = make_workload("memo", scale.tiny ? 3 : components_of_hi);
  workload.observation = {simulation.centre, {}, simulation.correlations};
  const double width = simulation.bandwidth / static_cast<double>(simulation.channels);
  for (std::size_t channel = 0; channel < simulation.channels; ++channel)
    workload.observation.frequencies.push_back(1e9 + width * (static_cast<double>(channel) + 0.5));
  const io::Schedule schedule =
      io::track(io::built_in_array(simulation.array).value_or(io::Array{}), workload.observation,
                times, simulation.interval);
  workload.uvw.clear();
  for (std::size_t row = 0; row < schedule.rows(); ++row)
    std::ranges::copy(schedule.uvw(row), std::back_inserter(workload.uvw));
  Contest contest("set", workload, scale.seconds());

  // The second run has the GPU started and tried, but must still plan.
  const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
  fmt::print("\n");
  for (const Method method : {Method::direct, Method::automatic}) {
    const double library = contest.pinned_seconds(method, {});
    const io::FileOptions options = {.force = true, .compute = {"cuda", method}};
    const double cold = io::subtract_model(set.path, workload.model, options).seconds_compute;
    const io::Summary warm = io::subtract_model(set.path, workload.model, options);
    fmt::print(
        "By {}, seconds: library {:.3f}; the command's compute {:.3f}, or {:.3f} the first "
        "time, of {:.3f} in all\n",
        to_string(method), library, warm.seconds_compute, cold, warm.seconds_total);
    report_target(
        fmt::format("The command's compute rate over the library's, by {}", to_string(method)),
        library / warm.seconds_compute, 0.5);
  }
}

void run(std::set<std::string_view> words) {
  const Scale scale = {words.erase("--tiny") > 0};
  const std::set<std::string_view> all = {"methods", "sweeps", "command"};
  if (!std::ranges::includes(all, words))
    fail(ErrorKind::usage, "Usage: bench-gpu [methods] [sweeps] [command] [--tiny]");
  if (words.empty()) words = all;
  if (const cuda::Inventory inventory = cuda::inventory(); inventory.gpus == 0) {
    fail(ErrorKind::device, "There is nothing to measure: {}.", inventory.why_unavailable);
  }
  if (const std::string why_unavailable = cuda::why_no_cufft(); !why_unavailable.empty()) {
    fail(ErrorKind::device, "The delay method cannot be measured: {}.", why_unavailable);
  }
  fmt::print("{}\n", cuda::describe(gpu));
  if (words.contains("methods")) compare_methods(scale);
  if (words.contains("sweeps")) sweep_choices(scale);
  if (words.contains("command")) compare_command(scale);
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  skymodel::bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
