#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace skymodel {

/// Keeps plans for reuse, within a number of bytes. Threads may share it.
template <typename Key, typename Value>
class PlanCache {
 public:
  struct Entry {
    std::shared_ptr<const Value> plan;
    std::size_t bytes;
  };

  explicit PlanCache(std::size_t capacity) : capacity_(capacity) {}

  /// The plan for `key`, from the Entry that `make()` gives if there is none yet. A new plan is
  /// always kept. If the others already overfill the cache they are dropped, but only once it is
  /// made, since a GPU's buffers go with its last plan.
  template <typename Make>
  std::shared_ptr<const Value> get(const Key& key, Make&& make) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
    Entry made = make();
    if (bytes_ > capacity_) {
      plans_.clear();
      bytes_ = 0;
    }
    bytes_ += made.bytes;
    return plans_[key] = std::move(made.plan);
  }

  bool holds(const Key& key) {
    const std::scoped_lock lock(mutex_);
    return plans_.contains(key);
  }

  bool has_room_for(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return bytes_ + bytes <= capacity_;
  }

  /// Makes room first, for a plan that needs all of the memory.
  void clear() {
    const std::scoped_lock lock(mutex_);
    plans_.clear();
    bytes_ = 0;
  }

 private:
  std::size_t capacity_;
  std::size_t bytes_ = 0;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Value>> plans_;
};

}  // namespace skymodel
