#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>

namespace skymodel {

/// Counts work from any thread, and tells the caller's callback on the thread that created it.
/// An exception from the callback is held, because none may leave an OpenMP region.
class Progress {
 public:
  using Callback = std::function<void(double done, double total)>;

  /// Tells nobody.
  Progress() = default;
  Progress(const Callback& callback, double total_terms)
      : callback_(callback ? &callback : nullptr), total_(total_terms) {}

  /// False once the work should stop.
  [[nodiscard]] bool advance(std::uint64_t terms) noexcept;

  void rethrow_if_cancelled() const;

  /// The same, and then reports the total.
  void finish() const;

 private:
  using Clock = std::chrono::steady_clock;

  const Callback* callback_ = nullptr;
  double total_ = 0;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_report_ = {};
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr cause_;
};

}  // namespace skymodel
