#pragma once

#include <memory>
#include <mutex>

namespace skymodel {

/// Something that the first of several threads to need it makes.
template <typename T>
class Lazy {
 public:
  /// `make` may give null, as when it is cancelled, and then the next call tries again.
  template <typename Make>
  const T* get(Make&& make) const {
    const std::scoped_lock lock(mutex_);
    if (!made_) made_ = make();
    return made_.get();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<T> made_;
};

}  // namespace skymodel
