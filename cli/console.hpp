#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "core/base/stopwatch.hpp"

namespace skymodel::cli {

/// Standard error: a progress bar on a terminal, occasional plain lines in a log, and messages. Any
/// thread may use it.
class Console {
 public:
  Console();

  void progress(double terms_done, double terms);
  void message(std::string_view severity, std::string_view text);
  void clear_bar();
  void hide_progress();

 private:
  std::recursive_mutex mutex_;
  bool terminal_;
  bool bar_showing_ = false;
  Stopwatch stopwatch_;
  double next_report_;
};

/// "0.42 s", "3 min 20 s", "2 h 05 min"
std::string duration_text(double seconds);

/// With control characters replaced, so that a file's name cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace skymodel::cli
