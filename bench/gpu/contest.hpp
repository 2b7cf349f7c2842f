#pragma once

#include "bench/measure.hpp"
#include "core/methods/plan.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::bench {

inline constexpr int gpu = 0;
inline constexpr double accuracy = 1e-5;

/// In seconds, with a warm plan.
struct Times {
  double kernels;   ///< The block is on the GPU.
  double pinned;    ///< Host to host.
  double pageable;  ///< Host to host, through the staging buffers.
};

/// A workload, with room for its result in each kind of memory. A wrong answer throws.
class Contest {
 public:
  /// Each time is the best of three runs, or of as many as take `seconds`.
  Contest(std::string name, Workload workload, double seconds);

  double terms() const {
    return static_cast<double>(shape_[0] * shape_[1] * sources_.sources.size());
  }

  static void print_heading();

  /// These print a line under that.
  Times by(Method method, std::string_view note = {}, const cuda::StreamOptions& options = {},
           double asked = accuracy);
  Times memo();

  double pinned_seconds(Method method, const cuda::StreamOptions& options);

 private:
  using Sample = Samples::value_type;

  Plan plan_for(Method method, double asked) const;
  Times measure(std::string_view label, const Engine& engine);
  /// Returns the seconds, and keeps the worst error.
  double time_in(const Engine& engine, Sample* samples);
  double error_in(const Sample* result) const;

  std::string name_;
  Workload workload_;
  double seconds_;
  Sources sources_;
  std::array<std::size_t, 3> shape_;
  Samples first_rows_;   ///< By the reference, which has time for no more.
  Samples spread_rows_;  ///< By the CPU's methods. These reach into every chunk.
  double worst_error_ = 0;
  Samples pageable_;
  cuda::Buffer pinned_;
  cuda::Buffer on_gpu_;
  cuda::Buffer uvw_on_gpu_;
  cuda::Stream stream_{gpu};
};

}  // namespace skymodel::bench
