#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "core/methods/plan.hpp"

// The walk over a plan, for any device. `Work` is the device's own description of some rows and
// channels of a block, and of which rows are still to be done.

namespace skymodel {

/// Computes the rows that it can, and leaves the others in the work. False if none is left.
template <typename Work>
using Step = std::function<bool(Work&)>;

/// A device's methods. cpu/executor.cpp and cuda/executor.cpp implement them.
template <typename Work>
class DeviceMethods {
 public:
  virtual ~DeviceMethods() = default;

  virtual Step<Work> step(Method method, const Part& part) = 0;

  /// Gives some of the work's channels to each part, and adds up their results.
  virtual void add_parts(const Work& work, IndexRange channels,
                         std::span<const Step<Work>> parts) const = 0;
};

template <typename Work>
class PlanExecutor {
 public:
  /// `device` must outlive this.
  PlanExecutor(std::span<const Segment> plan, DeviceMethods<Work>& device) : device_(device) {
    for (const Segment& segment : plan) {
      SegmentSteps& own = segments_.emplace_back(SegmentSteps{segment.channels, {}});
      for (const Part& part : segment.parts) own.parts.push_back(step_for(part, device));
    }
  }

  /// `channels` are the work's.
  void run(const Work& work, IndexRange channels) const {
    const auto end_of = [](const SegmentSteps& each) { return each.channels.end(); };
    for (auto segment = std::ranges::upper_bound(segments_, channels.first, {}, end_of);
         segment != segments_.end() && segment->channels.first < channels.end(); ++segment) {
      const std::size_t first = std::max(channels.first, segment->channels.first);
      const std::size_t end = std::min(channels.end(), segment->channels.end());
      device_.add_parts(work, {first, end - first}, segment->parts);
    }
  }

 private:
  struct SegmentSteps {
    IndexRange channels;
    std::vector<Step<Work>> parts;
  };

  /// Each of a part's methods takes the rows that those before it leave.
  static Step<Work> step_for(const Part& part, DeviceMethods<Work>& device) {
    std::vector<Step<Work>> steps;
    if (part.grid) steps.push_back(device.step(Method::grid, part));
    steps.push_back(device.step(part.method, part));
    if (part.method != Method::direct && !part.expansion.limits.admit_all()) {
      steps.push_back(device.step(Method::direct, part));
    }
    return [steps = std::move(steps)](Work& work) {
      return std::ranges::all_of(steps, [&](const Step<Work>& step) { return step(work); });
    };
  }

  const DeviceMethods<Work>& device_;
  std::vector<SegmentSteps> segments_;
};

}  // namespace skymodel
