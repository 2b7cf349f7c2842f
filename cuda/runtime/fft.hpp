#pragma once

#include <map>
#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace skymodel::cuda {

class Cufft;

/// Inverse transforms of one size, in place and many at a time, by cuFFT. The grids start a
/// stream's working space and cuFFT's own work area ends it, so the streams can share one set of
/// plans. Threads may share it.
class Fft {
 public:
  Fft(int gpu, int size, bool in_float, std::size_t work_bytes);

  /// The most grids that the working space holds.
  int capacity() const { return plans_.rbegin()->first; }

  /// Transforms the first `count` grids, and may spoil any after them.
  void enqueue(std::byte* work, int count, const Stream& stream) const;

 private:
  /// Returns the bytes that it needs for a work area.
  std::size_t add_plan(int batch);

  std::shared_ptr<const Cufft> library_;
  int gpu_;
  int size_;
  bool in_float_;
  std::size_t work_area_offset_ = 0;
  mutable std::mutex mutex_;  ///< A plan holds its stream and its work area until it is queued.
  std::map<int, Owned<int>> plans_;  ///< By batch, which is fixed for each plan.
};

}  // namespace skymodel::cuda
