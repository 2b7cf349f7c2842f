#pragma once

#include "pipeline/ranks.hpp"

// What becomes of a job whose GPU fails after the first plan. Nothing that it predicted is trusted.

namespace skymodel::io {

/// The output is still to be thrown away.
class GpuFailure : public Error {
 public:
  /// `fault` is as the GPU's check or call gave it.
  explicit GpuFailure(const Error& fault);

  const Error& fault() const { return fault_; }

 private:
  Error fault_;
};

/// Turns the errors of a rank's GPU into a GpuFailure. Ranks can start again only together, so if
/// they are to, one whose GPU has failed passes over its other blocks, and all throw at the end.
class GpuWatch {
 public:
  /// `device` is as the user gave it.
  GpuWatch(Ranks& ranks, std::string_view device, bool on_gpu)
      : ranks_(ranks), defers_(device == "auto" && ranks.size() > 1), on_gpu_(on_gpu) {}

  /// False if the work failed, or was passed over.
  bool attempt(const std::function<void()>& work);

  /// Every rank calls this, once the stream has ended.
  void finish();

 private:
  Ranks& ranks_;
  bool defers_;
  bool on_gpu_;
  Warnings faults_;
};

/// Runs a job. If it throws a GpuFailure and the device is `auto`, this warns, and runs it again on
/// the CPU. So `job` must start from nothing, and leave nothing behind when it throws.
Outcome with_cpu_fallback(const FileOptions& options,
                          const std::function<Outcome(const FileOptions&)>& job);

}  // namespace skymodel::io
