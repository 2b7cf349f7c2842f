#pragma once

#include <cstddef>

#include <omp.h>

namespace skymodel {

/// While it lives, work of under a millisecond stays on the calling thread. A team would gain
/// little, and beside a busy process it waits a whole time slice for its last member.
class ShortWork {
 public:
  /// `seconds` is the estimate for one thread.
  explicit ShortWork(double seconds) {
    // Unlike a number of threads, this overrules every parallel region. It is this thread's own.
    if (seconds < 1e-3) omp_set_max_active_levels(0);
  }
  ShortWork(std::size_t count, double seconds_each)
      : ShortWork(static_cast<double>(count) * seconds_each) {}
  ShortWork(const ShortWork&) = delete;
  ShortWork& operator=(const ShortWork&) = delete;
  ~ShortWork() { omp_set_max_active_levels(levels_); }

 private:
  int levels_ = omp_get_max_active_levels();
};

}  // namespace skymodel
