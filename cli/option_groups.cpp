#include "cli/option_groups.hpp"

#include "cli/values.hpp"
#include "engine/options.hpp"
#include "io/sky/model_file.hpp"
#include "io/sky/selection/criterion.hpp"

namespace skymodel::cli {
namespace {

void add_choice(const Group& group, Text name, const std::vector<std::string>& choices, Text help,
                std::string& target) {
  group.value(name, join_choices(choices), help,
              [choices, &target](Text text) { target = parse_choice(text, choices); });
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

}  // namespace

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
      {cone, "RA,DEC,RADIUS", "In degrees, or such as centre,2mas. May be repeated", true},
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

void add_x_feed_option(const Group& group, io::FileOptions& options) {
  group.value("--x-feed", "north|east", "Where the X feed points. Default: as the file says",
              [&](Text text) {
                const bool east = parse_choice(text, {"north", "east"}) == "east";
                options.x_feed = east ? io::XFeed::east : io::XFeed::north;
              });
}

void add_horizon_option(const Group& group, io::FileOptions& options) {
  group.value("--horizon", "DEGREES|none", "Leave out components while they are lower than this",
              [&](Text text) { options.horizon = text == "none" ? -90 : parse_real(text); });
}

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

void add_threads_option(const Group& group, io::FileOptions& options) {
  group.value("--threads", "N", "Default: the cores that this process may use",
              [&](Text text) { options.compute.threads = parse_count(text); });
}

void add_resource_options(const Group& command, io::FileOptions& options, bool with_accuracy) {
  Options& compute = options.compute;
  const Group group = command.under("Computing");
  group.value("--device", "auto|cpu|cuda[:N,...]", "Default: auto",
              [&](Text text) { compute.device = text; });
  if (with_accuracy) {
    group.value("--accuracy", "ERROR", "Relative rms error, from 1e-2 to 1e-11. Default: 1e-5",
                [&](Text text) { compute.accuracy = parse_real(text); });
  }
  add_threads_option(group, options);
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
  group.value("--scale", "ANGLE", "Of a pixel, such as 2arcsec. Default: a third of a fringe",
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

}  // namespace skymodel::cli
