#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>

#include <unistd.h>

#include "cli/info.hpp"
#include "cli/summary.hpp"
#include "core/fail.hpp"
#include "io/pending_file.hpp"
#include "io/pending_folder.hpp"

namespace skymodel::cli {
namespace {

void stop_cleanly(int signal) {
  io::PendingFile::discard_current();
  io::PendingFolder::discard_all();
  constexpr std::string_view text = "\nskymodel: interrupted\n";
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// casacore writes some small files in destructors, where a full disk ends the program.
[[noreturn]] void end_cleanly() {
  io::PendingFile::discard_current();
  io::PendingFolder::discard_all();
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    Console().message("error", error.what());
    std::_Exit(1);
  }
  std::abort();
}

void handle_signals() {
  std::set_terminate(end_cleanly);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup has already chosen to ignore some.
    if (std::signal(signal, stop_cleanly) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // These become failed writes, which are reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

/// pyradiosky's models are HDF5 too.
bool holds_visibilities(const std::filesystem::path& path) {
  return path.extension() != ".skyh5" && io::is_visibility_file(path);
}

Report report_files(const io::Paths& paths, const io::FileOptions& options) {
  const auto require_one = [](std::size_t count) {
    if (count == 1) return;
    fail(ErrorKind::usage,
         "info describes one file, or images on one grid that form one model; give the others in "
         "runs of their own");
  };
  if (options.model.format.empty() && std::ranges::any_of(paths, holds_visibilities)) {
    require_one(paths.size());
    const auto file = io::open_visibility_file(paths.front(), {options.data_column});
    for (const std::string& warning : file->description().warnings) {
      options.on_warning(paths.front().string() + ": " + warning);
    }
    return describe_visibilities(*file);
  }
  const std::vector<io::ModelFile> models = io::read_model_files(paths, options.model);
  require_one(models.size());
  std::ranges::for_each(models.front().warnings, options.on_warning);
  return describe_model(models.front());
}

Report run(Arguments arguments, Console& console) {
  io::FileOptions& options = arguments.options;
  options.compute.progress = [&](double done, double total) { console.progress(done, total); };
  options.on_warning = [&](const std::string& text) { console.message("warning", text); };
  const auto on_files = [&](auto operation) {
    return report_operation(operation(arguments.input, arguments.models, options), arguments);
  };
  switch (arguments.command) {
    case Command::subtract:
      return on_files(io::subtract);
    case Command::add:
      return on_files(io::add);
    case Command::predict:
      return on_files(io::predict);
    case Command::simulate:
      return report_operation(io::simulate(arguments.simulation, options), arguments);
    case Command::info:
      return report_files(arguments.models, options);
    case Command::convert:
      return report_conversion(io::convert(arguments.models, arguments.conversion, options),
                               arguments);
    case Command::devices:
      break;
  }
  return report_devices();
}

bool print(const Report& report, bool json) {
  const std::string text = json ? report.json() : report.text();
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
}

int exit_status(ErrorKind kind) {
  if (kind == ErrorKind::usage) return 2;
  return kind == ErrorKind::accuracy ? 3 : 1;
}

int run_program(std::span<const char* const> words) {
  handle_signals();
  Console console;
  // Looked for here, so that a mistake in the other arguments is reported as JSON too.
  const bool json = std::ranges::count(words, std::string_view("--json")) > 0;
  const auto failed = [&](const char* reason, int status) {
    console.message("error", reason);
    Report report;
    report.set("error", reason);
    print(report, json);
    return status;
  };
  try {
    const auto arguments = parse_arguments(static_cast<int>(words.size()), words.data());
    if (!arguments) return 0;
    const Report report = run(*arguments, console);
    console.clear_bar();
    return print(report, arguments->json) ? 0 : failed("cannot write to standard output", 1);
  } catch (const Error& error) {
    return failed(error.what(), exit_status(error.kind()));
  } catch (const std::bad_alloc&) {
    return failed("out of memory; lower --memory, or use a smaller model", 1);
  } catch (const std::exception& error) {
    return failed(error.what(), 1);
  }
}

}  // namespace
}  // namespace skymodel::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  return skymodel::cli::run_program({argv, static_cast<std::size_t>(argc)});
}
