#include "cli/ending.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/threads.hpp"
#include "io/output/pending_file.hpp"
#include "io/output/pending_folder.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::cli {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

Words command_words;
bool has_ended = false;
/// Made beforehand, since a signal handler may not allocate.
std::string interruption_json;

bool wants_json(Words words) {
  return std::ranges::count(words, std::string_view("--json")) > 0;
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// mpirun kills the rest once a rank is gone, so this one leaves the root time to tidy up.
void stop_quietly(int signal) {
  constexpr int milliseconds = 500;
  discard_unfinished();
  poll(nullptr, 0, milliseconds);
  die_of(signal);
}

void stop_aloud(int signal) {
  constexpr std::string_view text = "\nskymodel: interrupted\n";
  discard_unfinished();
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
  std::ignore = write(STDOUT_FILENO, interruption_json.data(), interruption_json.size());
  die_of(signal);
}

/// casacore writes some small files in destructors, where a full disk ends the program.
[[noreturn]] void end_cleanly() {
  discard_unfinished();
  if (!std::current_exception()) std::abort();
  Console console;
  Failure::current().report(console, command_words);
  std::_Exit(1);
}

/// OpenMP prints a line and calls exit() if it cannot start its threads.
void report_early_exit() {
  if (has_ended) return;
  discard_unfinished();
  Console console;
  Failure{fmt::format("a library ended the run, as OpenMP does if it cannot start a thread; {}",
                      thread_remedy),
          "system"}
      .report(console, command_words);
  std::_Exit(1);
}

/// A signal that came after this would add a second object, and deny what the first one says.
bool print_last(const std::string& text) {
  for (const int signal : stop_signals) {
    if (const auto handler = std::signal(signal, SIG_DFL); handler != stop_aloud) {
      std::signal(signal, handler);
    }
  }
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
}

int exit_status(ErrorKind kind) {
  if (kind == ErrorKind::usage) return 2;
  return kind == ErrorKind::accuracy ? 3 : 1;
}

}  // namespace

void reserve_standard_streams() {
  // Each call gets the lowest free number. Writing to it still fails.
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDONLY);
  close(descriptor);
}

void allow_many_open_files() {
  struct rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void discard_unfinished() noexcept {
  io::PendingFile::discard_current();
  io::PendingFolder::discard_all();
}

void handle_signals(Words words, bool aloud) {
  if (aloud) {
    command_words = words;
    if (wants_json(words))
      interruption_json = Failure{"interrupted", "interrupted"}.to_report().json();
  }
  std::set_terminate(end_cleanly);
  std::atexit(report_early_exit);
  for (const int signal : stop_signals) {
    // nohup has already chosen to ignore some.
    if (std::signal(signal, aloud ? stop_aloud : stop_quietly) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
  // These become failed writes, which are reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

void allow_exit() {
  has_ended = true;
}

void print(const Report& report, const Arguments& arguments) {
  if (arguments.quiet && !arguments.json) return;
  if (print_last(arguments.json ? report.json() : report.text())) return;
  const bool wrote = arguments.command != Command::info && arguments.command != Command::devices &&
                     !arguments.options.explain;
  fail(ErrorKind::system, "cannot write to standard output{}",
       wrote ? "; the run finished and its output is complete, so do not repeat it" : "");
}

Failure Failure::current() {
  try {
    throw;
  } catch (const io::StrictError& error) {
    return {error.what(), error.code(), 4, error.warnings()};
  } catch (const Error& error) {
    return {error.what(), error.code(), exit_status(error.kind())};
  } catch (const std::bad_alloc&) {
    return {"out of memory; lower --memory, or use a smaller model", "memory"};
  } catch (const std::system_error& error) {
    return {error.what(), "system"};
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

Report Failure::to_report() const {
  Report report;
  report.set("error", reason);
  report.set("error_code", code);
  if (!warnings.empty()) {
    report.warnings(list_of(warnings, &Warning::text), list_of(warnings, &Warning::code));
  }
  return report;
}

void Failure::report(Console& console, Words words) const {
  allow_exit();
  console.message("error", reason);
  if (wants_json(words)) print_last(to_report().json());
}

}  // namespace skymodel::cli
