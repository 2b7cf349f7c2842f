#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "core/methods/plan.hpp"

// The walk over a plan, for any device. `Work` is the device's own description of some rows and
// channels of a block, and of which rows are still to be done. Its `channels()`
// are counted as the observation counts them.

namespace skymodel {

/// Computes the rows that it can, and leaves the others in the work. False if none is left.
template <typename Work>
using Step = std::function<bool(Work&)>;

/// cpu/executor.cpp and cuda/executor.cpp each give it their two functions.
template <typename Work>
class PlanExecutor {
 public:
  /// Prepares one of the device's methods for a part.
  using MakeStep = std::function<Step<Work>(Method, const Part&)>;
  /// Gives some of the work's channels to each part, and adds up their results.
  using AddParts = std::function<void(const Work&, IndexRange, std::span<const Step<Work>>)>;

  PlanExecutor(std::span<const Segment> plan, const MakeStep& make_step, AddParts add_parts)
      : add_parts_(std::move(add_parts)) {
    for (const Segment& segment : plan) {
      segments_.push_back({segment.channels, steps_for(segment.parts, make_step)});
    }
  }

  /// `channels` are the work's.
  void run(const Work& work, IndexRange channels) const {
    const auto end_of = [](const SegmentSteps& each) { return each.channels.end(); };
    for (auto segment = std::ranges::upper_bound(segments_, channels.first, {}, end_of);
         segment != segments_.end() && segment->channels.first < channels.end(); ++segment) {
      const std::size_t first = std::max(channels.first, segment->channels.first);
      const std::size_t end = std::min(channels.end(), segment->channels.end());
      add_parts_(work, {first, end - first}, segment->parts);
    }
  }

 private:
  struct SegmentSteps {
    IndexRange channels;
    std::vector<Step<Work>> parts;
  };

  std::vector<Step<Work>> steps_for(const std::vector<Part>& parts,
                                    const MakeStep& make_step) const {
    std::vector<Step<Work>> steps;
    for (const Part& part : parts) {
      Step<Work> own = make_step(part.method, part);
      Step<Work> next;
      if (part.grid) {
        next = [add_parts = add_parts_,
                others = steps_for(part.for_longer_rows, make_step)](Work& work) {
          add_parts(work, work.channels(), others);
          return false;
        };
      } else if (!part.expansion.limits.admit_all()) {
        next = make_step(Method::direct, part);
      }
      steps.push_back([own = std::move(own), next = std::move(next)](Work& work) {
        return own(work) && next && next(work);
      });
    }
    return steps;
  }

  AddParts add_parts_;
  std::vector<SegmentSteps> segments_;
};

}  // namespace skymodel
