#pragma once

#include <gmock/gmock.h>

#include "engine/options.hpp"
#include "tests/cuda/emulation/emulation.hpp"
#include "tests/cuda/problems.hpp"
#include "tests/support/files.hpp"

// The fixture for tests that only the emulation can run.

namespace skymodel::test {

using cuda::Buffer;
using emulation::machine;
using emulation::record;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// By the name of a kernel's argument.
inline int launches_of(std::string_view name) {
  int count = 0;
  for (const auto& [job, each] : record.launches) count += job.find(name) == job.npos ? 0 : each;
  return count;
}

class Emulated : public testing::Test {
 protected:
  /// The GPUs have far less memory than the streams would like.
  Emulated() { emulation::restart({.gpu_bytes = 3 << 20}); }
  ~Emulated() override {
    EXPECT_EQ(emulation::living_resources(), 0);
    EXPECT_EQ(emulation::pending_work(), 0);
    emulation::restart();
  }

  Predictor plan(const Options& options) const {
    return {problem.model, problem.observation, options};
  }

  double error_of(const Predictor& predictor) const {
    Visibilities got(problem.rows() * problem.observation.frequencies.size());
    predictor.predict(block_of(problem, got.data()));
    return largest_difference(got, predict(reference_variant(), problem, 0));
  }

  ErrorKind refusal_of(const Options& options) const {
    try {
      plan(options);
    } catch (const Error& error) {
      return error.kind();
    }
    return ErrorKind::accuracy;
  }

  /// `job` returns its error, and uses GPU 1.
  static void fail_each_call(const std::function<double()>& job) {
    job();
    for (long call = 2, calls = record.calls; call <= calls; ++call) {
      machine.failing_call = record.calls + call;
      double error = 0;
      const std::string message = error_from([&] { error = job(); });
      if (message == "no error") {
        // Only a wait while tidying up may fail quietly, when the answer is already complete.
        EXPECT_EQ(record.failed_call, "cudaStreamSynchronize");
        EXPECT_LT(error, tolerance);
      } else {
        EXPECT_THAT(message, AllOf(StartsWith("cuda:1: "), HasSubstr(record.failed_call)));
      }
      ASSERT_EQ(emulation::living_resources() + emulation::pending_work(), 0) << message;
    }
  }

  static constexpr double tolerance = 5e-5;
  static constexpr std::size_t huge = 1'000'000'000;
  Problem problem = scattered_points(100, 64, 40);
};

}  // namespace skymodel::test
