#pragma once

#include <span>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "core/base/warning.hpp"

// The ways that a run ends: with a report, a failure or a signal.

namespace skymodel::cli {

/// The command line, which may be too faulty to parse.
using Words = std::span<const char* const>;

/// Keeps a data file from being opened in the place of a standard stream that is closed.
void reserve_standard_streams();

/// Each part of a multi-MS keeps about a dozen open, and the usual limit is 1024.
void allow_many_open_files();

/// Removes the outputs that are not finished. Safe in a signal handler.
void discard_unfinished() noexcept;

/// From now on a signal leaves nothing unfinished, and is reported if `aloud`.
void handle_signals(Words words, bool aloud = true);

/// Until this is called, exit() is reported as a failure.
void allow_exit();

/// Of a run that has finished. Throws if it cannot.
void print(const Report& report, const Arguments& arguments);

struct Failure {
  /// From the exception that is being handled.
  static Failure current();

  Report to_report() const;
  void report(Console& console, Words words) const;

  std::string reason;
  std::string code = "internal";
  int status = 1;
  Warnings warnings = {};  ///< With --strict.
};

}  // namespace skymodel::cli
