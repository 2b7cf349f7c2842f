#include "cli/program.hpp"

#include <algorithm>

#include "cli/page.hpp"
#include "cli/summary.hpp"
#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "cuda/cuda.hpp"
#include "io/beams/beam_file.hpp"
#include "io/gains/h5parm.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::cli {
namespace {

/// pyradiosky's models are HDF5 too, and CASA's are tables.
bool holds_visibilities(const std::filesystem::path& path) {
  return io::is_visibility_file(path) && !io::is_model_container(path);
}

Report describe(const Arguments& arguments, io::WarningLog& log) {
  const io::Paths& paths = arguments.models;
  const io::FileOptions& options = arguments.options;
  const auto require_one = [](std::size_t count) {
    if (count == 1) return;
    fail(ErrorKind::usage,
         "info describes one file, or images on one grid that form one model; give the others in "
         "runs of their own");
  };
  if (options.model.format.empty() && std::ranges::any_of(paths, io::is_h5parm)) {
    require_one(paths.size());
    return describe_gains(paths.front());
  }
  if (options.model.format.empty() && std::ranges::any_of(paths, holds_visibilities)) {
    require_one(paths.size());
    const auto file = io::open_visibility_file(
        paths.front(), {.column = options.data_column, .wait = options.wait});
    for (const Warning& it : file->description().warnings) log.warn(it.at(paths.front().string()));
    if (!options.selectors.empty()) {
      log.warn(warning("no-effect", "selectors have no effect, since this is not a model"));
    }
    return describe_visibilities(*file);
  }
  if (options.model.format.empty() && std::ranges::any_of(paths, io::is_beam_file)) {
    require_one(paths.size());
    return describe_beam(paths.front());
  }
  std::vector<io::ModelFile> models = io::read_model_files(paths, options.model);
  require_one(models.size());
  log.warn(io::choose_components(models, options, arguments.conversion.centre));
  log.warn(models.front().warnings);
  return describe_model(models.front());
}

Report report_files(const Arguments& arguments) {
  io::WarningLog log(arguments.options);
  Report report = describe(arguments, log);
  log.check();
  report.warnings(list_of(log.all(), &Warning::text), list_of(log.all(), &Warning::code));
  return report;
}

/// The models begin after the last visibilities, and there is at least one unless a column takes
/// their place.
io::Paths take_inputs(Arguments& arguments) {
  io::Paths& models = arguments.models;
  const auto ending_of = [](const std::filesystem::path& path) {
    return lower_case((path / "").parent_path().extension().string());
  };
  // One that is named like the first and is no file was mistyped, or is not yet whole.
  const auto is_input = [&](const std::filesystem::path& path) {
    std::error_code missing;
    return holds_visibilities(path) ||
           (!ending_of(path).empty() && ending_of(path) == ending_of(arguments.input) &&
            !is_regular_file(path, missing));
  };
  const bool needs_model = arguments.options.model_column.empty();
  if (needs_model && models.empty()) fail(ErrorKind::usage, "MODEL is required");
  const auto first_model =
      std::find_if(models.rbegin() + (needs_model ? 1 : 0), models.rend(), is_input).base();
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
    if (ranks.is_root() && with_page && !summary.skipped && !arguments.options.explain)
      write_page(arguments, report_data, summary, report);
    return report;
  }
  const io::ListSummary list = io::apply_to_list(
      operation, inputs, arguments.models, arguments.options, ranks, [&](const io::Summary& file) {
        if (!arguments.quiet)
          console.message(file.skipped ? "skipped" : "written", output_text(file));
      });
  return report_list(inputs, list, arguments);
}

void require_beam_for_its_options(const io::FileOptions& it) {
  if (!it.beams.empty() ||
      (it.pointing + it.beam_mode + it.beam_interpolation + it.beam_flip).empty())
    return;
  fail(ErrorKind::usage, "--pointing and the --beam options have no meaning without --show-beam");
}

/// The commands that one process does alone.
Report run_alone(const Arguments& arguments) {
  const io::FileOptions& options = arguments.options;
  switch (arguments.command) {
    case Command::simulate:
      return report_operation(io::simulate(arguments.simulation, options), arguments);
    case Command::image:
      return report_beam_image(
          commands::write_beam_image(arguments.input, arguments.image, options), arguments);
    case Command::info:
      return report_files(arguments);
    case Command::convert:
      return report_conversion(io::convert(arguments.models, arguments.conversion, options),
                               arguments);
    default:
      return report_devices(arguments.check);
  }
}

}  // namespace

Report run(Arguments arguments, Console& console, io::Ranks& ranks) {
  const std::shared_ptr<void> ready = cuda::keep_gpus_ready();  // From one input to the next.
  if (arguments.quiet) console.hide_progress();
  if (ranks.is_root()) {
    arguments.options.on_coded_warning = [&](const std::string& code, const std::string& text) {
      console.message("warning", Warning{code, text}.shown());
    };
  }
  switch (arguments.command) {
    case Command::subtract:
      return run_operation(Operation::subtract, arguments, console, ranks);
    case Command::add:
      return run_operation(Operation::add, arguments, console, ranks);
    case Command::predict:
      return run_operation(Operation::predict, arguments, console, ranks);
    case Command::divide:
      return run_operation(Operation::divide, arguments, console, ranks);
    case Command::peel:
      return run_operation(Operation::peel, arguments, console, ranks);
    case Command::air:
      return report_air(commands::write_air(arguments.input, arguments.models, arguments.air,
                                            arguments.options, ranks),
                        arguments);
    case Command::image:
      require_beam_for_its_options(arguments.options);
      if (!arguments.options.beams.empty())
        return ranks.is_root() ? run_alone(arguments) : Report();
      return report_image(
          commands::write_dirty_image(arguments.input, arguments.image, arguments.options, ranks),
          arguments);
    default:
      return ranks.is_root() ? run_alone(arguments) : Report();
  }
}

}  // namespace skymodel::cli
