#include "pipeline/prepare.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/sky/image.hpp"
#include "engine/options.hpp"
#include "io/beams/beams.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/beams/beam_average.hpp"
#include "pipeline/checks/requirements.hpp"
#include "pipeline/directions.hpp"
#include "pipeline/gains/matching.hpp"
#include "pipeline/history/subtraction_history.hpp"
#include "pipeline/horizon/elevations.hpp"

namespace skymodel::io {
namespace {

/// Applies the selectors, and returns a mark for each model that is left.
std::vector<ModelMark> choose_and_mark(std::vector<ModelFile>& models, const Selection& selection,
                                       const FileOptions& options, const Warn& warn) {
  const int threads = thread_count(options.compute);
  const bool drops_rest = !options.directions.empty() && !options.subtract_all;
  const bool chooses = drops_rest || !options.selectors.empty();
  for (ModelFile& model : models) {
    if (!model.whole && chooses) model.whole = fingerprint_value(model, threads);
  }
  std::ranges::for_each(choose_components(models, options, selection), warn);
  for (ModelFile& model : models) {
    if (!options.directions.empty()) turn_map_into_points(model);
  }
  if (drops_rest && !choose_nearest_directions(models, options, selection))
    leave_out_rest(models, options.directions, selection.sole_centre());
  std::vector<ModelMark> marks;
  for (const ModelFile& model : models) {
    const std::uint64_t part = fingerprint_value(model, threads);
    marks.push_back({part, model.whole.value_or(part)});
  }
  return marks;
}

/// Refuses to subtract a model twice by accident, or to undo a subtraction with other settings.
void consult_history(Operation operation, const std::vector<ModelFile>& models,
                     const std::vector<ModelMark>& marks, const Selection& selection,
                     const Warn& warn) {
  const SubtractionHistory past(selection);
  const auto check = [&](const ModelMark& mark, const std::string& name) {
    operation == Operation::subtract ? past.check_subtraction(mark, name, warn)
                                     : past.check_addition(mark, name, warn);
  };
  ModelMark together;
  for (std::size_t index = 0; index < models.size(); ++index) {
    check(marks[index], models[index].path.string());
    past.check_planes(operation, models[index], marks[index], warn);
    together = {together.part + marks[index].part, together.whole + marks[index].whole};
  }
  if (models.size() > 1) check(together, "these files together");
}

/// Centres images on the fields, or turns them into points where a grid will not do. True if the
/// selection's horizon may leave something out.
bool fit_to_fields(std::vector<ModelFile>& models, const Selection& selection, const Warn& warn) {
  Elevations elevations(selection);
  bool any_cut = false;
  for (ModelFile& model : models) {
    if (const auto doubt = elevations.doubt_about(model)) warn(*doubt);
    const bool cut = elevations.may_be_cut(model);
    any_cut |= cut;
    for (const Field* field : selection.fields) {
      if (field->centre) snap_to_phase_centre(model, *field->centre);
      // The sky as the ground sees it lies on no grid.
      if ((cut || is_drifting(*field)) && !model.sky.images.empty())
        at_place(model.path.string(), [&] { turn_into_points(model); });
    }
  }
  return any_cut;
}

}  // namespace

Warnings choose_components(std::vector<ModelFile>& models, const FileOptions& options,
                           const Selection& selection) {
  if (!selection.terms.has_beam() || !goes_by_flux(options.selectors))
    return choose_components(models, options, selection.sole_centre());
  const FluxesOf fluxes_of = apparent_fluxes_in(selection, thread_count(options.compute));
  return choose_components(models, options, selection.sole_centre(), [&](ModelFile model) {
    convert_for(model, selection);
    require_predictable(model, selection);
    return fluxes_of(model.sky.components);
  });
}

void convert_for(ModelFile& model, const Selection& selection) {
  std::set<Frame> frames;
  for (const Field* field : selection.fields) {
    if (is_drifting(*field) || field->centre)
      frames.insert(is_drifting(*field) ? Frame::j2000 : field->centre->frame);
  }
  if (frames.size() == 1)
    at_place(model.path.string(), [&] { convert_frame(model, *frames.begin()); });
}

SkyModel joined(std::vector<ModelFile> models) {
  SkyModel sky;
  for (ModelFile& model : models) {
    at_place(model.path.string(), [&] { turn_map_into_points(model); });
    std::ranges::move(model.sky.images, std::back_inserter(sky.images));
    // The first are taken over whole, so that a large catalogue is not held twice.
    if (sky.components.empty()) sky.components.swap(model.sky.components);
    std::ranges::move(model.sky.components, std::back_inserter(sky.components));
  }
  return sky;
}

PreparedModel prepare_model(Operation operation, std::vector<ModelFile> models,
                            const Selection& selection, const FileOptions& options,
                            const JobOutput& output, const Warn& warn, Summary& summary) {
  if (options.model.cc_version != 0 &&
      std::ranges::none_of(models, [](const ModelFile& it) { return it.cc_version.has_value(); })) {
    warn(warning("no-effect", "--cc-version has no effect, since no model is an AIPS CC table"));
  }
  if (!options.smearing_interval.empty() && !selection.smearing.time) {
    warn(warning("no-effect", "--smearing-interval has no effect without --time-smearing"));
  }
  const std::vector<ModelMark> marks = choose_and_mark(models, selection, options, warn);
  const std::vector<std::string> settings =
      settings_of(operation, models.size(), selection, options, output.settings);
  PreparedModel prepared;
  prepared.chosen_by_place = std::ranges::all_of(models, &ModelFile::chosen_by_place);
  std::set<std::uint64_t> seen;
  for (std::size_t index = 0; index < models.size(); ++index) {
    ModelFile& model = models[index];
    convert_for(model, selection);
    if (!model.conversion.empty()) summary.conversions.push_back(conversion_text(model));
    require_predictable(model, selection);
    if (!seen.insert(marks[index].part).second) {
      warn(warning("counted-twice", "{}: this model is given twice, and counts twice",
                   model.path.string()));
    } else if (const auto [part, whole] = marks[index];
               part != whole && std::ranges::count(marks, whole, &ModelMark::part) > 0) {
      warn(warning("counted-twice", "{}: a part of it is given beside the whole, and counts twice",
                   model.path.string()));
    }
    std::ranges::for_each(warnings_about(model, selection), warn);
    std::ranges::move(entry_texts(operation, model, marks[index], selection, settings),
                      std::back_inserter(prepared.history));
    summary.models.push_back({model.path.string(), fmt::format("{:016x}", marks[index].part)});
    summary.flux += total_flux(model);
    summary.components_left_out += model.components_left_out;
    summary.flux_left_out += model.flux_left_out;
    summary.components += count_points(model);
  }
  summary.scale_applied = selection.model_scale;
  summary.skipped = is_done(prepared.history, selection, options, output);
  if (summary.skipped) return {};

  // This comes after the marking, so that the fingerprint is the same with any data.
  prepared.cuts_at_horizon = fit_to_fields(models, selection, warn);
  const bool may_repeat = operation == Operation::predict ||
                          (operation != Operation::add && options.again) ||
                          std::ranges::none_of(models, has_components);
  if (!may_repeat && operation == Operation::divide) {
    check_division(prepared.history, selection);
  } else if (!may_repeat) {
    consult_history(operation, models, marks, selection, warn);
  }
  if (selection.terms.has_beam())
    summary.flux_beyond_beam =
        flux_beyond_beam(models, selection, thread_count(options.compute), warn);
  summary.components = 0;
  for (ModelFile& model : models) {
    summary.components += count_points(model);
    if (model.map) prepared.maps.push_back(std::exchange(model.map, {}));
  }
  prepared.sky = joined(std::move(models));
  summary.terms = static_cast<double>(selection.cells) * static_cast<double>(summary.components);
  return prepared;
}

PreparedModel prepare_job(Operation operation, std::vector<ModelFile> models, Selection& selection,
                          const FileOptions& options, const JobOutput& output, WarningLog& warnings,
                          Summary& summary) {
  const Warn warn = [&](const Warning& it) { warnings.warn(it); };
  require_predictable(selection);
  warnings.warn(warnings_about(selection, operation));
  selection.take_terms(options);
  if (const Beams* const beams = selection.terms.beams()) {
    summary.beam = beams->name();
    warnings.warn(beams->warnings(selection.fields));
  }
  PreparedModel model =
      prepare_model(operation, std::move(models), selection, options, output, warn, summary);
  if (summary.skipped) return model;
  selection.terms.match_gains(model.sky, options);
  if (selection.terms.has_beam() && selection.horizon == 0.0 && !model.cuts_at_horizon)
    selection.horizon.reset();
  if (const auto doubt = doubt_about_intervals(selection)) warn(*doubt);
  if (output.warnings) warnings.warn(output.warnings(selection));
  return model;
}

bool is_done(const std::vector<std::string>& history, const Selection& selection,
             const FileOptions& options, const JobOutput& output) {
  return options.skip_done && output.is_done &&
         output.is_done(entries_in(fmt::to_string(fmt::join(history, "\n"))), selection);
}

}  // namespace skymodel::io
