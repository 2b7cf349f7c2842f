#include "cli/program.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <poll.h>
#include <unistd.h>

#include "cli/page.hpp"
#include "cli/summary.hpp"
#include "core/base/fail.hpp"
#include "io/output/pending_file.hpp"
#include "io/output/pending_folder.hpp"

namespace skymodel::cli {
namespace {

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
  die_of(signal);
}

/// casacore writes some small files in destructors, where a full disk ends the program.
[[noreturn]] void end_cleanly() {
  discard_unfinished();
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    Console().message("error", error.what());
    std::_Exit(1);
  }
  std::abort();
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

/// The models begin after the last visibilities, and there is at least one.
io::Paths take_inputs(Arguments& arguments) {
  io::Paths& models = arguments.models;
  const auto first_model =
      std::find_if(models.rbegin() + 1, models.rend(), holds_visibilities).base();
  io::Paths inputs = {arguments.input};
  inputs.insert(inputs.end(), models.begin(), first_model);
  models.erase(models.begin(), first_model);
  return inputs;
}

Report run_operation(Operation operation, Arguments& arguments, Console& console,
                     io::Ranks& ranks) {
  io::Paths inputs;
  if (ranks.is_root()) inputs = take_inputs(arguments);
  const bool with_page = !arguments.report.empty();
  if (ranks.is_root() && with_page) check_page(arguments, inputs.size());
  ranks.broadcast(&inputs);
  ranks.broadcast(&arguments.models);
  if (inputs.size() == 1) {
    commands::ReportData report_data(arguments.options);
    const io::Summary summary =
        io::apply(operation, arguments.input, arguments.models, arguments.options, ranks,
                  with_page ? &report_data : nullptr)
            .summary;
    Report report = report_operation(summary, arguments);
    if (ranks.is_root() && with_page) write_page(arguments, report_data, summary.warnings, report);
    return report;
  }
  const io::ListSummary list = io::apply_to_list(
      operation, inputs, arguments.models, arguments.options, ranks,
      [&](const io::Summary& file) { console.message("written", output_text(file)); });
  return report_list(inputs, list, arguments);
}

/// The commands that one process does alone.
Report run_alone(const Arguments& arguments) {
  const io::FileOptions& options = arguments.options;
  switch (arguments.command) {
    case Command::simulate:
      return report_operation(io::simulate(arguments.simulation, options), arguments);
    case Command::info:
      return report_files(arguments.models, options);
    case Command::convert:
      return report_conversion(io::convert(arguments.models, arguments.conversion, options),
                               arguments);
    default:
      return report_devices();
  }
}

bool try_to_print(const Report& report, bool json) {
  const std::string text = json ? report.json() : report.text();
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
}

int exit_status(ErrorKind kind) {
  if (kind == ErrorKind::usage) return 2;
  return kind == ErrorKind::accuracy ? 3 : 1;
}

}  // namespace

void discard_unfinished() noexcept {
  io::PendingFile::discard_current();
  io::PendingFolder::discard_all();
}

void handle_signals(bool aloud) {
  std::set_terminate(end_cleanly);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup has already chosen to ignore some.
    if (std::signal(signal, aloud ? stop_aloud : stop_quietly) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
  // These become failed writes, which are reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

Report run(Arguments arguments, Console& console, io::Ranks& ranks) {
  if (ranks.is_root()) {
    arguments.options.on_warning = std::bind_front(&Console::message, &console, "warning");
  }
  switch (arguments.command) {
    case Command::subtract:
      return run_operation(Operation::subtract, arguments, console, ranks);
    case Command::add:
      return run_operation(Operation::add, arguments, console, ranks);
    case Command::predict:
      return run_operation(Operation::predict, arguments, console, ranks);
    case Command::image:
      return report_image(
          commands::write_dirty_image(arguments.input, arguments.image, arguments.options, ranks),
          arguments);
    default:
      return ranks.is_root() ? run_alone(arguments) : Report();
  }
}

void print(const Report& report, bool json) {
  if (!try_to_print(report, json)) fail(ErrorKind::system, "cannot write to standard output");
}

Failure Failure::current() {
  try {
    throw;
  } catch (const Error& error) {
    return {error.what(), exit_status(error.kind())};
  } catch (const std::bad_alloc&) {
    return {"out of memory; lower --memory, or use a smaller model"};
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

void Failure::report(Console& console, Words words) const {
  console.message("error", reason);
  Report report;
  report.set("error", reason);
  try_to_print(report, std::ranges::count(words, std::string_view("--json")) > 0);
}

}  // namespace skymodel::cli
