#include "pipeline/gpu/fallback.hpp"

#include <set>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "cuda/cuda.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::io {

GpuFailure::GpuFailure(const Error& fault)
    : Error(fault.kind(),
            fault.kind() == ErrorKind::usage || fault.kind() == ErrorKind::unsupported
                ? fault.what()
                : fmt::format(
                      "{}; use the device \"cpu\", and report what `skymodel devices --check` "
                      "prints",
                      fault.what()),
            fault.code()),
      fault_(fault) {}

bool GpuWatch::attempt(const std::function<void()>& work) try {
  if (!faults_.empty()) return false;
  work();
  return true;
} catch (const Error& error) {
  // A later plan may also be refused as one that only the CPU can make.
  const bool of_the_gpu = error.kind() != ErrorKind::input && error.kind() != ErrorKind::system;
  if (!on_gpu_ || !of_the_gpu) throw;
  if (!defers_) throw GpuFailure(error);
  faults_.push_back({error.code(), fmt::format("rank {}: {}", ranks_.rank(), error.what())});
  return false;
}

void GpuWatch::finish() {
  if (!defers_) return;
  ranks_.gather(&faults_);
  ranks_.broadcast(&faults_);
  if (!faults_.empty()) throw GpuFailure({ErrorKind::device, faults_.front().text});
}

Outcome with_cpu_fallback(const FileOptions& options,
                          const std::function<Outcome(const FileOptions&)>& job) {
  const Stopwatch stopwatch;
  // What a callback throws is the caller's, whatever its kind.
  std::exception_ptr callers;
  const auto call_back = [&](const auto& callback, const auto&... arguments) {
    try {
      if (callback) callback(arguments...);
    } catch (...) {
      callers = std::current_exception();
      throw;
    }
  };
  FileOptions own = options;
  if (options.compute.progress)
    own.compute.progress = [&](double done, double all) {
      call_back(options.compute.progress, done, all);
    };
  // Both runs give the same warnings, and the user hears each once.
  std::set<std::string> heard;
  own.on_warning = {};
  own.on_coded_warning = [&](const std::string& code, const std::string& text) {
    if (!heard.insert(text).second) return;
    call_back(options.on_warning, text);
    call_back(options.on_coded_warning, code, text);
  };

  WarningLog log(own);
  try {
    const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
    return job(own);
  } catch (const GpuFailure& failure) {
    if (callers) std::rethrow_exception(callers);
    if (options.compute.device != "auto") throw;
    log.warn(warning("gpu-unused", "{}; the job starts again on the CPU", failure.fault().what()));
  }
  log.check();
  own.compute.device = "cpu";
  Outcome outcome = job(own);
  Summary& summary = outcome.summary;
  summary.warnings.push_back(log.all().front().text);
  summary.warning_codes.push_back(log.all().front().code);
  summary.seconds_total = stopwatch.seconds();
  return outcome;
}

}  // namespace skymodel::io
