#include "cli/arguments.hpp"

#include <algorithm>
#include <span>

#include "cli/parser.hpp"
#include "cli/values.hpp"
#include "engine/options.hpp"
#include "io/sky/model_file.hpp"
#include "io/sky/output_formats.hpp"
#include "io/sky/selection/criterion.hpp"
#include "io/text/parse.hpp"

namespace skymodel::cli {
namespace {

// Sets of options. Each adds itself to a command, and fills in its second argument.

void add_output_options(const Group& command, io::FileOptions& options, Text help) {
  const Group group = command.under("Output");
  group.value("-o,--output", "OUT", help, [&](Text text) { options.output = parse_name(text); });
  group.flag("--force", "Overwrite an existing output", options.force);
}

void add_opening_options(const Group& command, io::FileOptions& options) {
  const Group group = command.under("Data");
  group.value("--data-column", "NAME", "Of a Measurement Set. Default: CORRECTED_DATA, else DATA",
              [&](Text text) { options.data_column = parse_name(text); });
  group.value("--wait", "SECONDS", "How long to wait for another program's lock. Default: 0",
              [&](Text text) { options.wait = parse_real(text); });
}

void add_data_options(const Group& command, io::FileOptions& options, bool several_fields) {
  add_opening_options(command, options);
  const Group group = command.under("Data");
  group.value("--field", several_fields ? "NAME|ID|LIST|all" : "NAME|ID",
              several_fields ? "Such as 3C286 or 0,2-4. Required if there are several"
                             : "The field to use. Required if there are several",
              [&](Text text) { options.field = text; });
  group.repeated_value("--window", "LIST",
                       "The spectral windows to use, such as 0,2-4. Default: all", [&](Text text) {
                         for (const int id : parse_ids(text)) options.windows.push_back(id);
                       });
  group.value("--time-range", "START,END", "UTC, as 2024-01-02T03:04:05. Either may be empty",
              [&](Text text) { options.time_range = parse_name(text); });
}

void add_model_options(const Group& command, io::ModelOptions& options) {
  const Group group = command.under("Models");
  group.value("--model-format", join_choices(io::model_formats()), "Default: told by content",
              [&](Text text) { options.format = parse_choice(text, io::model_formats()); });
  group.value("--cc-version", "N", "The AIPS CC table to read. Default: the highest",
              [&](Text text) { options.cc_version = parse_count(text); });
  group.flag("--drop-invalid", "Leave out components that hold NaN or lie off the sky",
             options.drop_invalid);
  group.flag("--image-steps", "Give each channel the nearest model image, as WSClean does",
             options.image_steps);
  group.value("--image-order", "N", "Of the polynomial in frequency through the model images",
              [&](Text text) { options.image_order = parse_count(text, 0); });
  group.value("--columns", "ra=NAME,flux=NAME[UNIT],...", "Which columns of a catalogue are which",
              [&](Text text) { options.columns = parse_name(text); });
  group.value("--ref-freq", "FREQ", "Of fluxes whose file states no frequency",
              [&](Text text) { options.ref_freq = parse_frequency(text); });
  group.value("--default-index", "X", "The spectral index where a file has none, or NaN",
              [&](Text text) { options.default_index = parse_real(text); });
  group.value("--map-unit", "UNIT", "Of a map or an image, such as K, mK or Jy/sr",
              [&](Text text) { options.map_unit = parse_name(text); });
  group.value("--map-frame", "FRAME", "Of a map or a catalogue: galactic, equatorial or b1950",
              [&](Text text) { options.map_frame = parse_name(text); });
  group.flag("--allow-empty", "Take a model with no components as zero", options.allow_empty);
}

void add_selector_options(const Group& command, std::vector<io::Selector>& selectors) {
  struct Kind {
    io::Selector::By by;
    const char* placeholder;
    const char* help;
    bool repeats;
  };
  using enum io::Selector::By;
  constexpr auto kinds = std::to_array<Kind>({
      {name, "PATTERN", "With a name such as 's0c*'. May be repeated", true},
      {patch, "PATTERN", "In a patch such as 'Cyg*'. May be repeated", true},
      {cone, "RA,DEC,RADIUS", "Or centre,RADIUS, such as centre,2mas. May be repeated", true},
      {region, "FILE", "In a DS9 region. May be repeated", true},
      {min_flux, "FLUX", "With |I| of at least 0.01, say, or 10mJy", false},
      {brightest, "N", "The N brightest of those that pass the tests above", false},
      {flux_fraction, "F", "The brightest of those, until they have this share of |I|", false},
  });
  for (const bool exclude : {false, true}) {
    const Group group = command.under(exclude ? "Leaving components out" : "Choosing components");
    for (const Kind& kind : kinds) {
      const auto take = [&selectors, kind, exclude](Text text) {
        selectors.push_back(io::Criterion({kind.by, text, exclude}).selector);
      };
      const std::string help =
          exclude ? "The inverse of " + option_name(kind.by, false) : kind.help;
      const auto add = kind.repeats ? &Group::repeated_value : &Group::value;
      (group.*add)(option_name(kind.by, exclude), kind.placeholder, help, take);
    }
  }
}

void add_convention_option(const Group& group, io::FileOptions& options) {
  group.value("--pol-convention", "avg|sum", "XX = I, or XX = I/2. Default: the file's, else avg",
              [&](Text text) {
                const bool sum = parse_choice(text, {"avg", "sum"}) == "sum";
                options.pol_convention = sum ? PolConvention::sum : PolConvention::average;
              });
}

void add_choice(const Group& group, Text name, const std::vector<std::string>& choices, Text help,
                std::string& target) {
  group.value(name, join_choices(choices), help,
              [choices, &target](Text text) { target = parse_choice(text, choices); });
}

void add_horizon_option(const Group& group, io::FileOptions& options) {
  group.value("--horizon", "DEGREES|none", "Leave out components while they are lower than this",
              [&](Text text) { options.horizon = text == "none" ? -90 : parse_real(text); });
}

/// `flag` names the beam, and the other options say how it is to be taken.
void add_beam_options(const Group& group, Text flag, Text purpose, io::FileOptions& options) {
  group.repeated_value(flag, "[ANTENNAS=]BEAM", purpose,
                       [&](Text text) { options.beams.push_back(parse_name(text)); });
  add_choice(group, "--beam-mode", {"full", "array-factor", "element"},
             "For stations. Default: full", options.beam_mode);
  group.value("--beam-data", "DIR", "EveryBeam's coefficients. Default: $EVERYBEAM_DATADIR",
              [&](Text text) { options.beam_data = parse_name(text); });
  add_choice(group, "--beam-interpolation", {"linear", "cubic"}, "For a beam in a file",
             options.beam_interpolation);
  add_choice(group, "--beam-flip", {"l", "m", "lm"}, "Reverse these axes of FITS cubes",
             options.beam_flip);
  group.value("--pointing", "RA,DEC", "Default: the file's, else its phase centre",
              [&](Text text) { options.pointing = parse_name(text); });
}

void add_beam_options(const Group& command, io::FileOptions& options) {
  const Group group = command.under("Beams");
  add_beam_options(group, "--beam",
                   "Such as auto, meerkat, lofar, airy, gaussian:1deg@1.4GHz or a file", options);
  group.flag("--feed-rotation", "The data still hold the parallactic and receptor angles",
             options.feed_rotation);
}

void add_gain_options(const Group& command, io::FileOptions& options) {
  const Group group = command.under("Gains");
  group.value("--gains", "FILE[:SOLSET[/TABLE,...]]", "An H5parm, whose gains act on the model",
              [&](Text text) { options.gains = parse_name(text); });
  add_choice(group, "--gain-interpolation", {"nearest", "linear", "linear-wrapped"},
             "Default: nearest", options.gain_interpolation);
  add_choice(group, "--gain-directions", {"names", "nearest"},
             "Default: names if the model has patches", options.gain_directions);
  group.repeated_value("--direction", "PATCHES|RA,DEC,RADIUS",
                       "A part of the model to use. May be repeated",
                       [&](Text text) { options.directions.push_back(parse_name(text)); });
}

void add_solve_options(const Group& command, io::FileOptions& options) {
  const Group group = command.under("Solving");
  add_choice(group, "--solve", {"phase", "scalar", "diagonal", "full"}, "Default: diagonal",
             options.solve);
  group.value("--solve-times", "N|60s", "The length of a solution's cell. Default: a minute",
              [&](Text text) { options.solve_times = parse_name(text); });
  group.value("--solve-channels", "N|2MHz", "Its width. Default: a tenth of each window",
              [&](Text text) { options.solve_channels = parse_name(text); });
  group.value("--solve-uv-range", "MIN,MAX", "The baselines that count, such as 100m,2klambda",
              [&](Text text) { options.solve_uv_range = parse_name(text); });
  group.flag("--subtract-all", "Subtract the rest of the model too, beside each --direction",
             options.subtract_all);
  group.value("--save-gains", "FILE.h5", "Write the gains as an H5parm",
              [&](Text text) { options.save_gains = parse_name(text); });
}

void add_resource_options(const Group& command, io::FileOptions& options,
                          bool with_accuracy = true) {
  Options& compute = options.compute;
  const Group group = command.under("Computing");
  group.value("--device", "auto|cpu|cuda[:N,...]", "Default: auto",
              [&](Text text) { compute.device = text; });
  if (with_accuracy) {
    group.value("--accuracy", "ERROR", "Relative rms error, from 1e-2 to 1e-11. Default: 1e-5",
                [&](Text text) { compute.accuracy = parse_real(text); });
  }
  group.value("--threads", "N", "Default: the cores that this process may use",
              [&](Text text) { compute.threads = parse_count(text); });
  group.value("--memory", "SIZE", "The most for buffers and grids, such as 64M. Default: 1G",
              [&](Text text) { options.memory = parse_bytes(text); });
}

void add_compute_options(const Group& command, io::FileOptions& options) {
  Options& compute = options.compute;
  const Group models = command.under("Models");
  add_convention_option(models, options);
  models.flag("--time-smearing", "Average the model over each integration", compute.time_smearing);
  models.flag("--bandwidth-smearing", "Average the model over each channel",
              compute.bandwidth_smearing);
  add_horizon_option(models, options);

  add_beam_options(command, options);
  add_gain_options(command, options);
  add_resource_options(command, options);
  const Group group = command.under("Computing");
  group.value("--method", join_choices(method_names()), "Default: auto", [&](Text text) {
    compute.method = method_named(parse_choice(text, method_names()));
  });
  group.optional_value("--verify",
                       "Check rows against the reference: 32, or as many as --verify=ROWS", "32",
                       [&](Text text) { options.verify_rows = parse_count(text); });
}

void add_observation_options(const Group& command, io::Simulation& plan) {
  const Group group = command.under("Observation");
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
}

void add_image_options(const Group& command, commands::ImageRequest& image) {
  const Group group = command.under("Image");
  group.value("--size", "PIXELS", "Along each side. Default: chosen from the data",
              [&](Text text) { image.size = parse_count(text, 2); });
  group.value("--scale", "ANGLE", "Of a pixel, such as 2arcsec. Default: a third of the beam",
              [&](Text text) { image.scale = parse_pixel_size(text); });
  group.value("--centre", "RA,DEC[,B1950]", "Default: the phase centre",
              [&](Text text) { image.centre = parse_framed_direction(text); });
  group.value("--stokes", "I|Q|U|V", "Default: I", [&](Text text) {
    const std::string letter = parse_choice(text, {"i", "q", "u", "v"});
    image.stokes = static_cast<StokesParameter>(std::string_view("iquv").find(letter));
  });
  add_choice(group, "--weight", {"natural", "uniform", "briggs"}, "Default: natural",
             image.weighting);
  group.value("--robust", "R", "Briggs weights, from -2 (uniform) to 2 (natural). Default: 0",
              [&](Text text) { image.robust = parse_real(text); });
  group.flag("--psf", "Image the point spread function in place of the data", image.psf);
  group.value("--channel-range", "FIRST,LAST", "From 0 in each window, or as 1420MHz,1421MHz",
              [&](Text text) { image.channel_range = parse_name(text); });
  group.value("--uv-range", "MIN,MAX", "The baselines to use, such as 100m,2klambda",
              [&](Text text) { image.uv_range = parse_name(text); });
}

void add_weather_options(const Group& command, commands::Weather& weather) {
  const Group group = command.under("Air");
  group.value("--path-rms", "LENGTH", "Of the vapour, on a baseline of 1 km. Default: 1mm",
              [&](Text text) { weather.path_rms = parse_length(text); });
  group.value("--wind", "SPEED[,FROM]", "In m/s, and degrees east of north. Default: 10,270",
              [&](Text text) {
                const std::size_t comma = text.find(',');
                weather.wind_speed = parse_speed(text.substr(0, comma));
                if (comma != std::string::npos)
                  weather.wind_from = parse_angle(text.substr(comma + 1));
              });
  group.value("--grid", "NXxNYxNZ", "Cells east, north and up. Default: 128x128x16",
              [&](Text text) {
                const auto [columns, rows, layers] = parse_sides(text);
                weather.grid = {columns, rows, layers};
              });
  group.value("--cell", "LENGTH", "The side of a cell. Default: 100m",
              [&](Text text) { weather.cell = parse_length(text); });
  group.value("--seed", "N", "Of the air at the start. Default: 0",
              [&](Text text) { weather.seed = parse_count(text, 0); });
}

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
    command.under("Data").value("--x-feed", "north|east",
                                "Where the X feed points. Default: as the file says",
                                [this](Text text) {
                                  const bool east = parse_choice(text, {"north", "east"}) == "east";
                                  options_.x_feed = east ? io::XFeed::east : io::XFeed::north;
                                });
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
