// Each method on the CPU against the direct sum: bench-methods [WORKLOAD COMPONENTS]...

#include <algorithm>
#include <cstdio>

#include "bench/measure.hpp"
#include "core/base/fail.hpp"
#include "engine/options.hpp"

namespace skymodel::bench {
namespace {

/// A slower method is timed on a sample of the rows, and marked.
constexpr double seconds_a_run = 0.6;
constexpr int rounds = 5;

std::vector<Method> cpu_methods() {
  return available_devices().front().methods;
}

class Contest {
 public:
  Contest(const std::string& name, std::size_t components)
      : workload_(make_workload(name, components)),
        reference_(time_prediction(workload_, {.method = Method::reference}, 0, 2).result) {
    fmt::print("| `{}` | {} ", name, components);
  }

  /// False if an answer was wrong.
  bool run() {
    std::vector<Entrant> entrants;
    for (const Method method : cpu_methods()) {
      if (method != Method::reference) entrants.push_back({method, 1});
    }
    entrants.insert(entrants.end(), {{Method::automatic, 1}, {Method::automatic, 2}});
    // They take turns, so that a slow spell falls on all.
    for (int round = 0; round < rounds; ++round) {
      for (Entrant& entrant : entrants) time(entrant);
    }

    const double two_threads = entrants.back().seconds;
    entrants.pop_back();
    for (const Entrant& it : entrants) fmt::print("| {:.3g}{} ", it.seconds, it.sampled ? "*" : "");
    const double automatic = entrants.back().seconds;
    entrants.pop_back();
    const double best = std::ranges::min(entrants, {}, &Entrant::seconds).seconds;
    fmt::print("| {:.3g} | {:.2f} | {:.2f} | {:.1e} |\n", entrants.front().seconds / automatic,
               automatic / best, automatic / two_threads, worst_error_);
    std::fflush(stdout);
    return worst_error_ <= Options().accuracy;
  }

 private:
  struct Entrant {
    Method method;
    int threads;
    double seconds = INFINITY;
    bool sampled = false;
  };

  void time(Entrant& entrant) {
    const Method method = entrant.method;
    const Options options = {.device = "cpu", .method = method, .threads = entrant.threads};
    // A grid's cost is not in proportion to the rows, so a sample would say nothing of it.
    const bool whole = method == Method::grid || method == Method::automatic;
    const Timing timing =
        time_prediction(workload_, options, whole ? 1e9 : seconds_a_run, whole ? 16 : 256, 1);
    worst_error_ = std::max(worst_error_, contract_error(workload_, timing.result, reference_));
    entrant.seconds = std::min(entrant.seconds, timing.seconds);
    entrant.sampled |= timing.rows_timed < workload_.rows();
  }

  Workload workload_;
  Samples reference_;
  double worst_error_ = 0;
};

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  using namespace skymodel;
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() % 2 != 0)
    fail(ErrorKind::usage, "usage: bench-methods [memo|wide|hi COMPONENTS]...");
  if (words.empty()) {
    words = {"memo",  "64",   "memo",   "1024", "memo", "8192", "memo",
             "65536", "memo", "500000", "wide", "8192", "hi",   "20000"};
  }
  fmt::print("| Workload | Components ");
  for (const Method method : bench::cpu_methods()) {
    if (method != Method::reference) fmt::print("| `{}` ", to_string(method));
  }
  fmt::print(
      "| `auto` | Gain over `direct` | Time over the best | Gain from two threads | Error |\n");
  bool right = true;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    right = bench::Contest(words[index], std::stoul(words[index + 1])).run() && right;
  }
  if (right) return 0;
  std::fputs("An error is beyond the accuracy, so these times mean nothing.\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
