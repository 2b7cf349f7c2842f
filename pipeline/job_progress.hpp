#pragma once

#include <algorithm>

#include "core/base/progress.hpp"

namespace skymodel::io {

/// Turns the progress of each call to a plan into that of the whole job.
struct JobProgress {
  /// `terms` are those of the call so far. A prediction cache runs ahead of the blocks, and may
  /// predict more than they need.
  void report(double terms) {
    reported = std::clamp(done + terms, reported, total);
    if (listener) listener(reported, total);
  }

  void finish_cells(std::size_t cells) {
    done += static_cast<double>(cells) * components;
    report(0);
  }

  Progress::Callback listener;
  double components = 0;
  double total = 0;
  double done = 0;
  double reported = 0;
};

}  // namespace skymodel::io
