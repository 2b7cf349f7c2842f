#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/summary.hpp"
#include "commands/devices/gpu_record.hpp"
#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"
#include "engine/options.hpp"

namespace skymodel::cli {
namespace {

void report_gpu(const commands::GpuRecord& record, const std::string& key, Report& report) {
  report.line("  trials", "{} passed, with errors of up to {:.2g} of the accuracy",
              record.trials_passed, record.worst_share);
  if (record.trials_not_run > 0)
    report.line("  not run", "{}, since {}", record.trials_not_run, cuda::why_no_cufft());
  for (const auto& [method, terms_per_second, error] : record.timings) {
    report.line(fmt::format("  {}", to_string(method)), "{:.3g} terms/s, error {:.2g}",
                terms_per_second, error);
    report.set(fmt::format("{}terms_per_second/{}", key, to_string(method)), terms_per_second);
  }
  // A GPU that has crashed fails every later step too.
  constexpr std::size_t most_shown = 10;
  const std::size_t failures = record.failures.size();
  for (std::size_t index = 0; index < std::min(failures, most_shown); ++index)
    report.line("  FAILED", "{}", record.failures[index]);
  if (failures > most_shown) report.line("  FAILED", "{} more", failures - most_shown);
  report.set(key + "trials_passed", record.trials_passed);
  report.set(key + "trials_not_run", record.trials_not_run);
  report.set(key + "failures", record.failures);
  if (failures > 0) report.status = 3;
}

/// A log then shows where a GPU hung.
void log_step(const std::string& name) {
  if (isatty(STDERR_FILENO) == 0) fmt::print(stderr, "skymodel: trying {}\n", name);
}

}  // namespace

Report report_devices(bool check) {
  Report report;
  if (check) {
    const cuda::Inventory inventory = cuda::inventory();
    if (inventory.gpus == 0)
      fail(ErrorKind::device, "there is no GPU to check: {}", inventory.why_unavailable);
    report.line("skymodel", "{}, {}", SKYMODEL_VERSION, cuda::versions());
    report.set("cuda", cuda::versions());
  }
  int index = 0;
  for (const DeviceInfo& device : available_devices()) {
    std::vector<std::string> methods;
    methods.reserve(device.methods.size());
    for (const Method method : device.methods) methods.emplace_back(to_string(method));
    report.line(device.name, "{}; methods: {}", device.description, fmt::join(methods, ", "));
    const std::string key = fmt::format("devices/{}/", index);
    report.set(key + "name", device.name);
    report.set(key + "description", device.description);
    report.set(key + "methods", methods);
    // The CPU comes first.
    if (check && index > 0)
      report_gpu(commands::check_gpu(index - 1, {}, log_step), key + "check/", report);
    ++index;
  }
  return report;
}

}  // namespace skymodel::cli
