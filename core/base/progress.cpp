#include "core/base/progress.hpp"

#include <algorithm>

namespace skymodel {

bool Progress::advance(std::uint64_t terms) noexcept {
  if (callback_ == nullptr) return true;
  const std::uint64_t done = done_ += terms;
  if (std::this_thread::get_id() == owner_ && !cancelled_ && Clock::now() >= next_report_) {
    try {
      (*callback_)(std::min(static_cast<double>(done), total_), total_);
    } catch (...) {
      cause_ = std::current_exception();
      cancelled_ = true;
    }
    next_report_ = Clock::now() + std::chrono::milliseconds(50);
  }
  return !cancelled_;
}

void Progress::rethrow_if_cancelled() const {
  if (cause_) std::rethrow_exception(cause_);
}

void Progress::finish() const {
  rethrow_if_cancelled();
  if (callback_ != nullptr) (*callback_)(total_, total_);
}

}  // namespace skymodel
