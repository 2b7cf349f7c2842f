#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

#include "core/base/progress.hpp"
#include "skymodel/error.hpp"

namespace skymodel::io {

/// Turns the progress of each call to a plan into that of the whole job.
struct JobProgress {
  /// `terms` are those of the call so far. A prediction queue's threads are not heard, but they
  /// stop once the listener has thrown.
  void report(double terms) {
    if (std::this_thread::get_id() != thread) {
      if (*cancelled) throw Error(ErrorKind::system, "the job was cancelled");
      return;
    }
    reported = std::clamp(done + ahead + terms, reported, total);
    try {
      if (listener) listener(reported, total);
    } catch (...) {
      *cancelled = true;
      throw;
    }
  }

  /// A prediction cache runs ahead of the blocks, and may predict more than they need.
  void run_ahead(std::size_t cells) { ahead += static_cast<double>(cells) * components; }

  void finish_cells(std::size_t cells) {
    const double terms = static_cast<double>(cells) * components;
    done += terms;
    ahead -= std::min(ahead, terms);
    report(0);
  }

  Progress::Callback listener;
  double components = 0;
  double total = 0;
  double done = 0;
  double ahead = 0;
  double reported = 0;
  std::thread::id thread = std::this_thread::get_id();
  std::shared_ptr<std::atomic<bool>> cancelled = std::make_shared<std::atomic<bool>>();
};

}  // namespace skymodel::io
