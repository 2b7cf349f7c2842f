#pragma once

#include <span>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "pipeline/ranks.hpp"

// What skymodel and skymodel-mpi have in common.

namespace skymodel::cli {

using Words = std::span<const char* const>;

/// Removes the outputs that are not finished. Safe in a signal handler.
void discard_unfinished() noexcept;

/// From now on a signal leaves nothing unfinished, and says so if `aloud`.
void handle_signals(bool aloud = true);

/// Every rank calls this, and the root gets the report. The caller has set the
/// callback for progress.
Report run(Arguments arguments, Console& console, io::Ranks& ranks = io::one_rank());

/// Throws if it cannot.
void print(const Report& report, bool json);

struct Failure {
  /// From the exception that is being handled.
  static Failure current();

  /// `words` are the command line, which may have been too faulty to parse.
  void report(Console& console, Words words) const;

  std::string reason;
  int status = 1;
};

}  // namespace skymodel::cli
