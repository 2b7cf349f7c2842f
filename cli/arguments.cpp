#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/values.hpp"
#include "core/fail.hpp"
#include "engine/planner.hpp"
#include "io/model/model_file.hpp"

namespace skymodel::cli {
namespace {

using Text = const std::string&;

/// Adds options to one command, under a heading.
class Group {
 public:
  Group(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  CLI::Option* value(Text name, Text placeholder, Text help,
                     const std::function<void(Text)>& take) {
    const auto named = [name, take](Text text) { at_place(name, [&] { take(text); }); };
    return command_.add_option_function<std::string>(name, named, help)
        ->type_name(placeholder)
        ->group(heading_);
  }

  void flag(Text name, Text help, bool& target) {
    command_
        .add_flag_callback(
            name, [&target] { target = true; }, help)
        ->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

void add_output_options(CLI::App& command, io::FileOptions& options, Text help) {
  Group group(command, "Output");
  group.value("-o,--output", "OUT", help, [&](Text text) {
    if (text.empty()) fail(ErrorKind::usage, "the name is empty");
    options.output = text;
  });
  group.flag("--force", "Overwrite an existing output", options.force);
}

void add_model_options(CLI::App& command, io::ModelOptions& options) {
  Group group(command, "Models");
  group.value("--model-format", join_choices(io::model_formats()), "Default: told by content",
              [&](Text text) { options.format = parse_choice(text, io::model_formats()); });
  group.value("--cc-version", "N", "The AIPS CC table to read. Default: the highest",
              [&](Text text) { options.cc_version = parse_count(text); });
}

void add_compute_options(CLI::App& command, io::FileOptions& options) {
  Group(command, "Models")
      .value("--pol-convention", "avg|sum", "XX = I, or XX = I/2. Default: the file's, else avg",
             [&](Text text) {
               const bool sum = parse_choice(text, {"avg", "sum"}) == "sum";
               options.pol_convention = sum ? PolConvention::sum : PolConvention::average;
             });
  Group group(command, "Computing");
  Options& compute = options.compute;
  group.value("--device", "auto|cpu|cuda[:N,...]", "Default: auto",
              [&](Text text) { compute.device = text; });
  group.value("--method", join_choices(method_names()), "Default: auto", [&](Text text) {
    compute.method = method_named(parse_choice(text, method_names()));
  });
  group.value("--accuracy", "ERROR", "Relative rms error, from 1e-2 to 1e-11. Default: 1e-5",
              [&](Text text) { compute.accuracy = parse_real(text); });
  group.value("--threads", "N", "Default: the cores that this process may use",
              [&](Text text) { compute.threads = parse_count(text); });
  group.value("--memory", "SIZE", "The most to use for buffers, such as 64M. Default: 1G",
              [&](Text text) { options.memory = parse_bytes(text); });

  // A flag, so that a file name after it is not taken for a number of rows.
  const std::string help = "Check rows against the reference: 32, or as many as --verify=ROWS";
  command.add_flag("--verify", help)->group("Computing")->each([&](Text text) {
    options.verify_rows =
        text == "true" ? 32 : at_place("--verify", [&] { return parse_count(text); });
  });
}

class Commands {
 public:
  Commands(CLI::App& app, Arguments& arguments) : app_(app), arguments_(arguments) {}

  CLI::App& add(Command which, Text name, Text purpose, Text example) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.footer("Example:\n  skymodel " + name + example);
    command.callback([this, which] { arguments_.command = which; });
    Group(command, "Options")
        .flag("--json", "Print one JSON object in place of the summary", arguments_.json);
    return command;
  }

  void add_operation(Command which, Text name, Text purpose, Text tag, Text example) {
    CLI::App& command = add(which, name, purpose, example);
    command.add_option("VIS", arguments_.input, "Visibilities: UVH5 or UVFITS")
        ->type_name("")
        ->required();
    command.add_option("MODEL", arguments_.models, "Sky models, which add up")
        ->type_name("")
        ->required();
    io::FileOptions& options = arguments_.options;
    add_output_options(command, options, "Default: beside VIS, as vis." + tag + ".h5");
    // predict takes the flag only to explain why it refuses it.
    Group(command, which == Command::predict ? "" : "Output")
        .flag("--in-place", "Replace VIS, atomically", options.in_place);
    if (which == Command::subtract) {
      Group(command, "Output")
          .flag("--again", "Subtract a model that the history says is already subtracted",
                options.again);
    }
    Group(command, "Models")
        .value("--field", "NAME|ID|all", "The field to use. Required if there are several",
               [&](Text text) { options.field = text; });
    add_model_options(command, options.model);
    add_compute_options(command, options);
  }

  void add_simulate() {
    CLI::App& command =
        add(Command::simulate, "simulate", "Write an observation of a model, with noise, as UVH5",
            " -o vis.h5 --model model.cc --noise 0.01 --array dishes64 --hours 2");
    add_output_options(command, arguments_.options, "The file to write");
    command.get_option("--output")->required();
    io::Simulation& plan = arguments_.simulation;
    command.add_option("--model", plan.models, "Sky models, which add up. Default: an empty sky")
        ->type_name("MODEL")
        ->group("Models");

    Group group(command, "Observation");
    group.value("--array", "NAME|FILE", "y27, dishes64, stations62 or a layout. Default: y27",
                [&](Text text) { plan.array = text; });
    group.value("--centre", "RA,DEC", "Degrees or sexagesimal. Default: the model's, or overhead",
                [&](Text text) { plan.centre = parse_direction(text); });
    group.value("--frequency", "HZ", "The middle of the band. Default: 1.4GHz",
                [&](Text text) { plan.frequency = parse_frequency(text); });
    group.value("--bandwidth", "HZ", "Default: 128MHz",
                [&](Text text) { plan.bandwidth = parse_frequency(text); });
    group.value("--channels", "N", "Default: 64",
                [&](Text text) { plan.channels = parse_count(text); });
    group.value("--correlations", "LIST", "Such as rr,ll,rl,lr or i. Default: xx,yy",
                [&](Text text) { plan.correlations = parse_correlations(text); });
    group.value("--hours", "H", "The length of the track, about transit. Default: 4",
                [&](Text text) { plan.hours = parse_real(text); });
    group.value("--interval", "SECONDS", "Of one integration. Default: 120",
                [&](Text text) { plan.interval = parse_real(text); });
    group.value("--noise", "JY", "Standard deviation of each real and imaginary part. Default: 0",
                [&](Text text) { plan.noise = parse_real(text); });
    group.value("--seed", "N", "Of the noise. Default: 0",
                [&](Text text) { plan.seed = parse_count(text, 0); });
    add_model_options(command, arguments_.options.model);
    add_compute_options(command, arguments_.options);
  }

  void add_info() {
    CLI::App& command =
        add(Command::info, "info", "Describe a visibility file or a model", " vis.h5");
    command.add_option("FILE", arguments_.input, "Visibilities or a model")
        ->type_name("")
        ->required();
    add_model_options(command, arguments_.options.model);
  }

 private:
  CLI::App& app_;
  Arguments& arguments_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Predicts interferometer visibilities from a sky model, and subtracts them.",
               "skymodel");
  app.set_version_flag("--version", "skymodel " SKYMODEL_VERSION);
  app.footer("Example:\n  skymodel subtract vis.h5 model.cc\n\nEach command has its own --help.");
  app.get_formatter()->column_width(36);
  app.require_subcommand(0, 1);

  Arguments arguments;
  Commands commands(app, arguments);
  commands.add_operation(Command::subtract, "subtract", "Write the data minus the model",
                         "residual", " vis.h5 model.cc --verify");
  commands.add_operation(Command::add, "add", "Write the data plus the model", "sum",
                         " vis.residual.h5 model.cc -o restored.h5");
  commands.add_operation(Command::predict, "predict", "Write the model alone", "model",
                         " vis.h5 core.mod jet.mod --accuracy 1e-8");
  commands.add_simulate();
  commands.add_info();
  commands.add(Command::devices, "devices", "List the devices and methods that work here", "");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    fail(ErrorKind::usage, "{}; see `skymodel {}--help`", error.what(),
         chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (app.get_subcommands().empty()) {
    fail(ErrorKind::usage,
         "give a command, as in `skymodel subtract vis.h5 model.cc`; see `skymodel --help`");
  }
  return arguments;
}

}  // namespace skymodel::cli
