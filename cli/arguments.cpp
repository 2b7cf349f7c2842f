#include "cli/arguments.hpp"

#include "cli/options.hpp"
#include "cli/values.hpp"

namespace skymodel::cli {
namespace {

class Commands {
 public:
  Commands(Parser& parser, Arguments& arguments)
      : parser_(parser), arguments_(arguments), options_(arguments.options) {}

  Group add(Command which, Text name, Text purpose, Text example) {
    Group command =
        parser_.add_command(name, purpose, example, [this, which] { arguments_.command = which; });
    command.flag("--json", "Print one JSON object in place of the summary", arguments_.json);
    return command;
  }

  void add_operation(Command which, Text name, Text purpose, Text tag, Text column, Text example) {
    const Group command = add(which, name, purpose, example);
    command.path("VIS", "Visibilities: one or more Measurement Sets, UVH5 or UVFITS files",
                 arguments_.input);
    command.require("VIS");
    add_models(command);
    add_output_options(command, options_, "Default: beside VIS, as vis." + tag + ".h5");
    const Group output = command.under("Output");
    output.value("--output-column", "NAME", "Of a Measurement Set. Default: " + column,
                 [this](Text text) { options_.output_column = parse_name(text); });
    // predict takes the flag only to explain why it refuses it.
    (which == Command::predict ? command.under("") : output)
        .flag("--in-place", "Replace the data that are read, atomically", options_.in_place);
    if (which == Command::subtract) {
      output.flag("--again", "Subtract a model that the history says is already subtracted",
                  options_.again);
      output.value("--report", "FILE.html", "Write a page with pictures of the result",
                   [this](Text text) { arguments_.report = parse_name(text); });
    }
    add_data_options(command, options_, "NAME|ID|all");
    command.under("Data").flag("--skip-autos", "Give autocorrelations no model",
                               options_.skip_autos);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    add_compute_options(command, options_);
    command.under("Computing")
        .flag("--explain", "Print the plan and its estimated time, and do nothing",
              options_.explain);
  }

  void add_image() {
    const Group command =
        add(Command::image, "image", "Write a naturally weighted dirty image of Stokes I",
            " vis.h5 -o dirty.fits --size 1024 --scale 2arcsec");
    command.path("VIS", "Visibilities: a Measurement Set, UVH5 or UVFITS", arguments_.input);
    command.require("VIS");
    add_output_options(command, options_, "A .fits or .png file");
    command.require("--output");
    const Group output = command.under("Output");
    output.value("--size", "PIXELS", "Along each side. Default: chosen from the data",
                 [this](Text text) { arguments_.image.size = parse_count(text, 2); });
    output.value("--scale", "ANGLE", "Of a pixel, such as 2arcsec. Default: a third of the beam",
                 [this](Text text) { arguments_.image.scale = parse_pixel_size(text); });
    add_data_options(command, options_, "NAME|ID");
    add_convention_option(command.under("Data"), options_);
    add_resource_options(command, options_);
  }

  void add_simulate() {
    const Group command =
        add(Command::simulate, "simulate", "Write an observation of a model, with noise, as UVH5",
            " -o vis.h5 --model model.cc --noise 0.01 --array dishes64 --hours 2");
    add_output_options(command, options_, "The file to write");
    command.require("--output");
    command.under("Models").paths("--model", "MODEL",
                                  "Sky models, which add up. Default: an empty sky",
                                  arguments_.simulation.models);
    add_observation_options(command, arguments_.simulation);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
    add_compute_options(command, options_);
  }

  void add_info() {
    const Group command =
        add(Command::info, "info", "Describe a visibility file or a model", " vis.h5");
    command.paths("FILE", "", "Visibilities, a model, or the images of one model",
                  arguments_.models);
    command.require("FILE");
    add_data_column_option(command, options_);
    add_model_options(command, options_.model);
  }

  void add_convert() {
    const Group command =
        add(Command::convert, "convert",
            "Write models, or a choice from them, as a table or a WSClean list",
            " model.cc -o brightest.txt --centre 13:31:08.3,+30:30:33 --brightest 5");
    add_models(command);
    add_output_options(command, options_, "A text table (.cc, .csv) or a list (.txt, .skymodel)");
    command.require("--output");
    io::Conversion& conversion = arguments_.conversion;
    const Group output = command.under("Output");
    output.value("--output-format", "table|list", "Default: told by the extension", [&](Text text) {
      conversion.format = parse_choice(text, {"table", "list"});
    });
    output.value("--centre", "RA,DEC[,B1950]", "Make offsets absolute, about this phase centre",
                 [&](Text text) { conversion.centre = parse_framed_direction(text); });
    output.flag("--drop-patches", "Write no patches, which a table cannot hold",
                conversion.drop_patches);
    add_model_options(command, options_.model);
    add_selector_options(command, options_.selectors);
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
  commands.add_image();
  commands.add_simulate();
  commands.add_info();
  commands.add_convert();
  commands.add(Command::devices, "devices", "List the devices and methods that work here", "");
  if (!parser.parse(argc, argv)) return {};
  arguments.words.assign(argv, argv + argc);
  return arguments;
}

}  // namespace skymodel::cli
