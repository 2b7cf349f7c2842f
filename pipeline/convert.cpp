#include "pipeline/convert.hpp"

#include <algorithm>
#include <fstream>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/sky/geometry.hpp"
#include "engine/options.hpp"
#include "io/beams/beams.hpp"
#include "io/output/pending_file.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/output_formats.hpp"
#include "io/sky/selection/selection.hpp"
#include "io/text/line_reader.hpp"
#include "pipeline/beams/beam_average.hpp"
#include "pipeline/checks/requirements.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/checks/warnings.hpp"
#include "pipeline/files.hpp"
#include "pipeline/history/history.hpp"
#include "pipeline/prepare.hpp"

namespace skymodel::io {
namespace {

Warnings write_model_file(const SkyModel& sky, const OutputFormat& format,
                          const std::optional<Direction>& centre, PendingFile& file) {
  if (format.write_file != nullptr) return format.write_file(sky, file.short_path());
  std::ofstream stream(file.path());
  if (centre && format.centre_line != nullptr) stream << format.centre_line(*centre) << '\n';
  auto warnings = format.write_lines(sky, [&](std::string_view line) {
    if (line.size() > LineReader::longest_line) {
      fail(ErrorKind::unsupported, "the row {} is too long to be read back; shorten its name",
           quote(line));
    }
    if (!(stream << line << '\n')) file.fail_to_write();
  });
  if (!stream.flush()) file.fail_to_write();
  return warnings;
}

/// North differs between the frames, so offsets from one would be turned in the other.
void check_stated_centre(ModelFile& model, const Direction& centre) {
  if (model.stated_centre && model.stated_centre->frame != centre.frame) {
    fail(ErrorKind::input,
         "{0}: its offsets are in {1}, and --centre is in {2}; give --centre RA,DEC,{1}",
         quote(model.path.string()), to_string(model.stated_centre->frame),
         to_string(centre.frame));
  }
  if (const auto warning = made_for_another_centre(model, centre)) {
    model.warnings.push_back(warning->at(model.path.string()));
  }
}

/// Makes every position an origin alone.
void make_absolute(ModelFile& model, const std::optional<Direction>& centre,
                   const OutputFormat& format) {
  for (Component& component : model.sky.components) {
    Position& position = component.position;
    if (!position.origin) position.origin = centre;
    if (!position.origin) {
      fail(ErrorKind::input,
           "its positions are offsets, and {}; give the phase centre of their data as --centre "
           "RA,DEC",
           format.positions == Positions::either
               ? "those of another model are absolute"
               : fmt::format("{} holds only absolute ones", format.noun));
    }
    position = {.origin = direction_of(position)};
  }
}

/// Makes every position an offset alone.
void make_offsets(ModelFile& model, const std::optional<Direction>& centre,
                  const OutputFormat& format) {
  if (!first_origin(model.sky)) return;
  if (!centre) {
    fail(ErrorKind::input,
         "its positions are absolute, and {} holds only offsets; give the phase centre of the data "
         "as --centre RA,DEC",
         format.noun);
  }
  for (Component& component : model.sky.components) {
    const auto [l, m, n_minus_1] = cosines_of(component.position, centre);
    if (n_minus_1 < -1)
      fail(ErrorKind::unsupported,
           "{} cannot hold what is over 90 degrees from the centre; select a cone within that",
           format.noun);
    component.position = {l, m};
  }
}

void require_writable(const ModelFile& model, const OutputFormat& format, WarningLog& log) {
  const auto moved = std::ranges::count_if(
      model.sky.components, [&](const Component& it) { return format.moves_shape(it.shape); });
  if (moved > 0) {
    log.warn(warning("shape-plane",
                     "{}: {} cannot say which plane a shape lies in, so {} of them will be turned "
                     "or foreshortened differently away from the phase centre",
                     quote(model.path.string()), format.noun, moved));
  }
  for (const Component& component : model.sky.components) {
    try {
      format.require_writable(component);
    } catch (const Error& error) {
      fail(error, "component {}: {}",
           component.name.empty() ? fmt::format("of {:.6g} Jy", component.flux.i)
                                  : quote(component.name),
           error.what());
    }
  }
}

/// All the components, ready for a writer.
SkyModel prepare_for_writing(std::vector<ModelFile> models, const Conversion& conversion,
                             const OutputFormat& format, Summary& summary, WarningLog& log) {
  bool absolute = format.positions == Positions::absolute || conversion.centre;
  for (const ModelFile& model : models) absolute |= first_origin(model.sky).has_value();
  for (ModelFile& model : models) {
    if (conversion.centre) snap_to_phase_centre(model, *conversion.centre);
    if (conversion.drop_patches) {
      for (Component& component : model.sky.components) component.patch.clear();
    }
    at_place(quote(model.path.string()), [&] {
      turn_into_points(model);
      if (format.positions == Positions::offsets) {
        if (conversion.centre) convert_frame(model, conversion.centre->frame);
        make_offsets(model, conversion.centre, format);
      } else if (absolute) {
        make_absolute(model, conversion.centre, format);
      }
      if (format.converts_to_j2000) convert_frame(model, Frame::j2000);
      require_writable(model, format, log);
    });
    if (!model.conversion.empty()) summary.conversions.push_back(conversion_text(model));
  }
  return joined(std::move(models));
}

/// Applies the selectors and the beam. Returns the phase centre, if the selected rows have one.
std::optional<Direction> make_apparent(std::vector<ModelFile>& models,
                                       const std::filesystem::path& visibilities,
                                       const FileOptions& options, Summary& summary,
                                       WarningLog& log) {
  const auto file = open_visibility_file(visibilities, {.column = options.data_column,
                                                        .with_antennas = true,
                                                        .wait = options.wait,
                                                        .x_feed = options.x_feed});
  Selection selection(*file, options);
  require_predictable(selection);
  selection.take_terms(options);
  summary.beam = selection.terms.beams()->name();
  log.warn(selection.terms.beams()->warnings(selection.fields));
  log.warn(choose_components(models, options, selection));

  const int threads = thread_count(options.compute);
  const std::optional<Direction> centre = selection.sole_centre();
  for (ModelFile& model : models) {
    convert_for(model, selection);
    require_predictable(model, selection);
    if (centre) snap_to_phase_centre(model, *centre);
    at_place(quote(model.path.string()), [&] { turn_into_points(model); });
  }
  summary.flux_beyond_beam =
      flux_beyond_beam(models, selection, threads, [&](const Warning& it) { log.warn(it); });
  const BeamAverage beam = BeamAverage::of_beam(selection, threads);
  for (ModelFile& model : models) beam.attenuate(model.sky.components);
  return centre;
}

void check_beam_options(const Conversion& conversion, const FileOptions& options) {
  if (conversion.apparent_for.empty()) {
    if (JobTerms::wanted(options) || options.horizon || !options.pointing.empty())
      fail(ErrorKind::usage, "a beam needs the observation that it is for; give --for VIS");
    return;
  }
  if (options.beams.empty()) fail(ErrorKind::usage, "--for has no meaning without --beam");
  if (conversion.centre)
    fail(ErrorKind::usage, "with --for, offsets are from the phase centre; leave out --centre");
  check_options(Operation::subtract, conversion.apparent_for, Paths(1),
                {.wait = options.wait, .horizon = options.horizon});
  require_distinct(options.output, {conversion.apparent_for});
}

}  // namespace

std::string target_format(const Conversion& conversion, const std::filesystem::path& output) {
  return std::string(output_format(conversion.format, output).name);
}

Summary convert(const Paths& models, Conversion conversion, const FileOptions& options,
                std::optional<std::vector<ModelFile>> already_read) try {
  const Stopwatch stopwatch;
  const OutputFormat& format = output_format(conversion.format, options.output);
  validate(options.selectors);
  check_beam_options(conversion, options);
  require_distinct(options.output, models);
  require_distinct(options.output, files_of(options.selectors));
  PendingFile output({options.output, options.force}, 0);

  std::vector<ModelFile> files =
      already_read ? *std::move(already_read)
                   : read_model_files(models, options.model, thread_count(options.compute));
  for (ModelFile& file : files) {
    if (conversion.centre) check_stated_centre(file, *conversion.centre);
  }
  Summary summary = {.output = options.output};
  WarningLog log(options);
  const bool apparent = !conversion.apparent_for.empty();
  if (apparent) {
    conversion.centre = make_apparent(files, conversion.apparent_for, options, summary, log);
  } else {
    log.warn(choose_components(files, options, conversion.centre));
  }
  for (const ModelFile& file : files) {
    summary.flux += total_flux(file);
    summary.components_left_out += file.components_left_out;
    summary.flux_left_out += file.flux_left_out;
    log.warn(warnings_about_fluxes(file, apparent));
  }
  const SkyModel sky = prepare_for_writing(std::move(files), conversion, format, summary, log);
  summary.components = sky.components.size();
  log.warn(write_model_file(sky, format, conversion.centre, output));
  log.check();
  output.commit();

  log.copy_to(summary);
  summary.seconds_total = stopwatch.seconds();
  return summary;
} catch (const std::filesystem::filesystem_error& error) {
  fail(cause::of_errno(error.code().value()), "{}: {}", error.path1().string(),
       error.code().message());
}

}  // namespace skymodel::io
