#include "cli/arguments.hpp"

#include <algorithm>
#include <span>

#include "cli/option_groups.hpp"
#include "cli/values.hpp"
#include "io/sky/output_formats.hpp"
#include "io/text/parse.hpp"

namespace skymodel::cli {
namespace {

/// As a shell would take it back.
std::string command_line(std::span<const char* const> words) {
  std::string line;
  for (const std::string_view word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char it) {
      return std::isalnum(it) != 0 ||
             std::string_view("_-+=/.,:@%").find(static_cast<char>(it)) != std::string_view::npos;
    });
    const char* const quotes = plain ? "" : "'";
    line.append(line.empty() ? "" : " ").append(quotes);
    for (const char letter : word) line += letter == '\'' ? R"('\'')" : std::string(1, letter);
    line += quotes;
  }
  return line;
}

class Commands {
 public:
  Commands(Parser& parser, Arguments& arguments)
      : parser_(parser), arguments_(arguments), options_(arguments.options) {}

  Group add(Command which, Text name, Text purpose, Text example) {
    Group command =
        parser_.add_command(name, purpose, example, [this, which] { arguments_.command = which; });
    command.flag("--json", "Print one JSON object in place of the summary", arguments_.json);
    command.flag("--strict", "Keep no output after a warning, and end with status 4",
                 options_.strict);
    command.repeated_value("--allow", "CODE[,CODE...]", "Warnings that --strict is to accept",
                           [this](Text text) {
                             for (const std::string_view code : io::split_words(text, ", ")) {
                               options_.allow.emplace_back(code);
                             }
                           });
    command.flag("--quiet", "Print no progress and no summary", arguments_.quiet);
    return command;
  }

  void add_operation(Command which, Text name, Text purpose, Text tag, Text column, Text example) {
    const Group command = add(which, name, purpose, example);
    command.path("VIS", "Visibilities: one or more Measurement Sets, UVH5 or UVFITS files",
                 arguments_.input);
    command.require("VIS");
    if (which == Command::predict || which == Command::peel) {
      add_models(command);
    } else {
      command.paths("MODEL", "", "Sky models, which add up", arguments_.models);
      command.under("Models").value(
          "--model-column", "NAME", "A column of the Measurement Set, in place of any MODEL",
          [this](Text text) { options_.model_column = parse_name(text); });
    }
    if (which == Command::peel) add_solve_options(command, options_);
    command.under("Models").value("--model-scale", "X|fit", "A factor on the model",
                                  [this](Text text) { options_.model_scale = parse_name(text); });
    add_output_options(command, options_, "Default: beside VIS, as vis." + tag + ".h5");
    const Group output = command.under("Output");
    output.value("--output-column", "NAME", "Of a Measurement Set. Default: " + column,
                 [this](Text text) { options_.output_column = parse_name(text); });
    output.flag("--in-place",
                which == Command::predict
                    ? "Fill a Measurement Set's DATA, or the column that is read"
                    : "Replace the data that are read, atomically",
                options_.in_place);
    output.flag("--skip-done", "Pass over a file that already has this very result",
                options_.skip_done);
    if (which == Command::divide) {
      output.flag("--again", "Divide data that the history says are already divided",
                  options_.again);
    }
    if (which == Command::subtract || which == Command::peel) {
      output.flag("--again", "Subtract a model that the history says is already subtracted",
                  options_.again);
      output.value("--report", "FILE.html", "Write a page with pictures of the result",
                   [this](Text text) { arguments_.report = parse_name(text); });
    }
    if (which == Command::predict) {
      output.value("--fill", "JY", "For rows that are not selected, in a new column. Default: 0",
                   [this](Text text) { options_.fill = parse_real(text); });
    }
    add_data_options(command, options_, true);
    add_x_feed_option(command.under("Data"), options_);
    command.under("Data").flag("--skip-autos", "Give autocorrelations no model",
                               options_.skip_autos);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    add_compute_options(command, options_);
    if (which != Command::peel) {
      command.under("Gains").flag("--write-flags", "Flag the samples whose solution is flagged",
                                  options_.write_flags);
    }
    command.under("Models").value(
        "--smearing-interval", "SECONDS|spacing", "In place of the file's integration times",
        [this](Text text) { options_.smearing_interval = parse_name(text); });
    command.under("Computing")
        .flag("--explain", "Print the plan and its estimated time, and do nothing",
              options_.explain);
  }

  void add_image() {
    const Group command = add(Command::image, "image", "Write a dirty image, as FITS or PNG",
                              " vis.h5 -o dirty.fits --size 1024 --scale 2arcsec");
    command.path("VIS", "Visibilities: a Measurement Set, UVH5 or UVFITS", arguments_.input);
    command.require("VIS");
    add_output_options(command, options_, "A .fits or .png file");
    command.require("--output");
    add_image_options(command, arguments_.image);
    add_beam_options(command.under("Beams"), "--show-beam",
                     "Draw this beam's power in place of the data", options_);
    add_data_options(command, options_, false);
    add_x_feed_option(command.under("Data"), options_);
    add_convention_option(command.under("Data"), options_);
    add_resource_options(command, options_);
  }

  void add_simulate() {
    const Group command =
        add(Command::simulate, "simulate", "Write an observation of a model, with noise",
            " -o vis.h5 --model model.cc --noise 0.01 --array dishes64 --hours 2");
    add_output_options(command, options_, "The file to write");
    command.require("--output");
    command.under("Output").value("--output-format", "uvh5|ms", "Default: uvh5", [this](Text text) {
      using enum io::SimulationFormat;
      arguments_.simulation.format =
          parse_choice(text, {"uvh5", "ms"}) == "ms" ? measurement_set : uvh5;
    });
    command.under("Models").paths("--model", "MODEL",
                                  "Sky models, which add up. Default: an empty sky",
                                  arguments_.simulation.models);
    add_observation_options(command, arguments_.simulation);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    add_compute_options(command, options_);
  }

  void add_air() {
    const Group command =
        add(Command::air, "air", "Write delays through moving air, as gains for each patch",
            " vis.h5 sources.txt -o air.h5 --path-rms 2mm --save-screen screen.png");
    command.path("VIS", "Visibilities, for their antennas and times", arguments_.input);
    command.require("VIS");
    add_models(command);
    add_output_options(command, options_, "The H5parm to write");
    command.require("--output");
    command.under("Output").value("--save-screen", "FILE",
                                  "The zenith delay: a .png of the first time, or a .fits cube",
                                  [this](Text text) { arguments_.air.screen = parse_name(text); });
    add_weather_options(command, arguments_.air.weather);
    add_data_options(command, options_, true);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    add_resource_options(command, options_, false);
  }

  void add_info() {
    const Group command = add(Command::info, "info",
                              "Describe a visibility file, a model, a beam or gains", " vis.h5");
    command.paths("FILE", "",
                  "Visibilities, an H5parm, a beam, a model, or the images of one model",
                  arguments_.models);
    command.require("FILE");
    add_opening_options(command, options_);
    add_model_options(command, options_.model);
    command.under("Models").value(
        "--centre", "RA,DEC[,B1950]", "The phase centre, for cones and regions",
        [this](Text text) { arguments_.conversion.centre = parse_framed_direction(text); });
    add_selector_options(command, options_.selectors);
  }

  void add_convert() {
    const Group command =
        add(Command::convert, "convert", "Write models, or a choice from them, in another format",
            " model.cc -o brightest.txt --centre 13:31:08.3,+30:30:33 --brightest 5");
    add_models(command);
    add_output_options(command, options_,
                       "Named .cc, .csv, .txt, .skymodel, .yaml, .skyh5, .fits, .mod or .reg");
    command.require("--output");
    io::Conversion& conversion = arguments_.conversion;
    const Group output = command.under("Output");
    output.value("--output-format", join_choices(io::output_format_names()),
                 "Default: told by the extension", [&](Text text) {
                   conversion.format = parse_choice(text, io::output_format_names());
                 });
    output.value("--centre", "RA,DEC[,B1950]", "Make offsets absolute, about this phase centre",
                 [&](Text text) { conversion.centre = parse_framed_direction(text); });
    output.flag("--drop-patches", "Write no patches, which a table cannot hold",
                conversion.drop_patches);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    command.under("Beams").value("--for", "VIS",
                                 "Write the fluxes as --beam shows them in these data",
                                 [&](Text text) { conversion.apparent_for = parse_name(text); });
    add_beam_options(command, options_);
    add_horizon_option(command.under("Beams"), options_);
    add_threads_option(command.under("Computing"), options_);
    add_data_options(command, options_, true);
  }

 private:
  void add_models(const Group& command) {
    command.paths("MODEL", "", "Sky models, which add up", arguments_.models);
    command.require("MODEL");
  }

  Parser& parser_;
  Arguments& arguments_;
  io::FileOptions& options_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Parser parser(
      "Predicts interferometer visibilities from a sky model, and subtracts them.",
      "Example:\n  skymodel subtract vis.h5 model.cc\n\nEach command has its own --help.");
  Arguments arguments;
  Commands commands(parser, arguments);
  commands.add_operation(Command::subtract, "subtract", "Write the data minus the model",
                         "residual", "RESIDUAL_DATA", " vis.h5 model.cc --verify");
  commands.add_operation(Command::add, "add", "Write the data plus the model", "sum", "SUM_DATA",
                         " vis.residual.h5 model.cc -o restored.h5");
  commands.add_operation(Command::predict, "predict", "Write the model alone", "model",
                         "MODEL_DATA", " vis.h5 core.mod jet.mod --accuracy 1e-8");
  commands.add_operation(Command::divide, "divide", "Write the data over the model", "ratio",
                         "RATIO_DATA", " vis.h5 model.cc");
  commands.add_operation(
      Command::peel, "peel", "Solve for gains in some directions, and subtract them", "residual",
      "RESIDUAL_DATA", " obs.ms sources.txt --direction CasA --save-gains casa.h5");
  commands.add_image();
  commands.add_simulate();
  commands.add_air();
  commands.add_info();
  commands.add_convert();
  commands.add(Command::devices, "devices", "List the devices and methods that work here", "")
      .flag("--check", "Run every GPU kernel against the reference, and a short benchmark",
            arguments.check);
  if (!parser.parse(argc, argv)) return {};
  arguments.options.command_line = command_line({argv, argv + argc});
  return arguments;
}

}  // namespace skymodel::cli
