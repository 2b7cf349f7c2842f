// Time against component count, for every method and device present.

#include <cstdio>
#include <filesystem>
#include <span>

#include <fmt/os.h>

#include "bench/measure.hpp"
#include "commands/drawing/plot.hpp"
#include "core/base/fail.hpp"
#include "engine/options.hpp"

namespace skymodel::bench {
namespace {

constexpr std::string_view usage =
    "usage: bench-scaling [--out FOLDER] [--workload memo|wide|hi] [--components N]... "
    "[--seconds BUDGET]\n";

struct Settings {
  std::filesystem::path out = "bench-results";
  std::string workload = "memo";
  std::vector<std::size_t> counts = {};
  double budget = 1;
};

Settings parse(std::span<char*> words) {
  Settings settings;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    const std::string_view name = words[index];
    const std::string value = index + 1 < words.size() ? words[index + 1] : "";
    const double number = std::strtod(value.c_str(), nullptr);
    if (name == "--out" && !value.empty()) {
      settings.out = value;
    } else if (name == "--workload") {
      settings.workload = value;
    } else if (name == "--components" && number >= 1 && number <= limits::components) {
      settings.counts.push_back(static_cast<std::size_t>(number));
    } else if (name == "--seconds" && number > 0) {
      settings.budget = number;
    } else {
      fail(ErrorKind::usage, "{}", usage);
    }
  }
  if (settings.counts.empty()) {
    settings.counts = {1};
    for (std::size_t count = 4; count <= 65'536; count *= 2) settings.counts.push_back(count);
  }
  return settings;
}

struct Contender {
  std::string label;
  Options options;
};

/// The reference comes first.
std::vector<Contender> contenders() {
  std::vector<Contender> all;
  for (const DeviceInfo& device : available_devices()) {
    for (const Method method : device.methods) {
      const std::string label = fmt::format("{}, {}", to_string(method), device.name);
      Options options = {.device = device.name, .method = method, .threads = 1};
      if (device.name != "cpu" || method == Method::reference) {
        all.push_back({label, options});
        continue;
      }
      all.push_back({label + ", 1 thread", options});
      options.threads = thread_count({});
      if (options.threads > 1) {
        all.push_back({fmt::format("{}, {} threads", label, options.threads), options});
      }
    }
  }
  return all;
}

/// False if an answer was wrong.
bool run(const Settings& settings) {
  std::filesystem::create_directories(settings.out);
  const std::vector<Contender> all = contenders();
  const std::string machine = available_devices().front().description;
  const std::string title = fmt::format("Workload {} (CPU: {})", settings.workload, machine);
  commands::Plot times = {title, {"components", 4}, {"seconds", 10}};
  for (const Contender& contender : all) times.series.push_back({contender.label, {}});
  commands::Plot ratios = {title, times.x, {"times as fast as the reference", 10}, times.series};

  fmt::print("{}\n{:>10}  {:<26}{:>11}{:>10}{:>9}{:>9}{:>12}\n", title, "components", "method",
             "seconds", "terms/s", "ratio", "error", "rows timed");
  std::string results;
  bool right = true;
  for (const std::size_t count : settings.counts) {
    const Workload workload = make_workload(settings.workload, count);
    const auto terms =
        static_cast<double>(workload.rows() * workload.observation.frequencies.size() * count);
    const Timing reference = time_prediction(workload, all.front().options, settings.budget, 4);
    for (std::size_t index = 0; index < all.size(); ++index) {
      const auto& [label, options] = all[index];
      // A grid's cost is not in proportion to the rows, so a sample would say nothing of it.
      const bool whole = options.method == Method::grid;
      const std::size_t least_rows = whole ? workload.rows() : 256;
      const Timing timing =
          index == 0 ? reference : time_prediction(workload, options, settings.budget, least_rows);
      const double error = contract_error(workload, timing.result, reference.result);
      const double ratio = reference.seconds / timing.seconds;
      right &= error <= options.accuracy;

      fmt::print("{:>10}  {:<26}{:>11.4g}{:>10.2e}{:>9.1f}{:>9.1e}{:>12}\n", count, label,
                 timing.seconds, terms / timing.seconds, ratio, error, timing.rows_timed);
      std::fflush(stdout);
      results += fmt::format(
          R"({}    {{"components": {}, "method": "{}", "device": "{}", "threads": {}, )"
          R"("seconds": {:.4g}, "terms_per_second": {:.4g}, "ratio": {:.4g}, "error": {:.2g}, )"
          R"("rows_timed": {}}})",
          results.empty() ? "" : ",\n", count, to_string(options.method), options.device,
          options.threads, timing.seconds, terms / timing.seconds, ratio, error, timing.rows_timed);
      times.series[index].points.push_back({static_cast<double>(count), timing.seconds});
      ratios.series[index].points.push_back({static_cast<double>(count), ratio});
    }
  }

  fmt::output_file((settings.out / "scaling.json").string())
      .print("{{\n  \"workload\": \"{}\",\n  \"cpu\": \"{}\",\n  \"results\": [\n{}\n  ]\n}}\n",
             settings.workload, machine, results);
  fmt::output_file((settings.out / "scaling-time.svg").string()).print("{}", to_svg(times));
  fmt::output_file((settings.out / "scaling-ratio.svg").string()).print("{}", to_svg(ratios));
  fmt::print("Wrote scaling.json and two plots to {}\n", settings.out.string());
  return right;
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  using namespace skymodel::bench;
  if (run(parse({argv + 1, argv + argc}))) return 0;
  std::fputs("An error is beyond the accuracy, so these times mean nothing.\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
