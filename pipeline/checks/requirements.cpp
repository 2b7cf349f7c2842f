#include "pipeline/checks/requirements.hpp"

#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/validate.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

/// For a field that is phased to the sky, and has no centre that a model can use.
std::string lack_of_centre(const Field& field) {
  return field.phasing == Phasing::moving ? "a moving phase centre"
                                          : "its centre in the frame " + quote(field.frame);
}

void require_geometry(const Field& field, const Selection& selection) {
  if (!field.fault.empty()) {
    fail(ErrorKind::unsupported, "field {}: {}", to_string(field), field.fault);
  }
  if (field.phasing == Phasing::near_field) {
    fail(ErrorKind::unsupported,
         "field {} is near-field, and skymodel's sources are infinitely far away; phase it to the "
         "sky first, for instance with pyuvdata",
         to_string(field));
  }
  if (is_drifting(field)) {
    if (selection.description.site.fault.empty()) return;
    fail(ErrorKind::input, "field {} is {}, and so needs the telescope's place on the Earth: {}",
         to_string(field), to_string(field.phasing), selection.description.site.fault);
  }
  if ((selection.smearing.time || selection.has_horizon()) && !field.centre) {
    fail(ErrorKind::unsupported, "{} in J2000 or B1950, and field {} has {}",
         selection.smearing.time ? "--time-smearing needs a fixed declination"
                                 : "--horizon needs a fixed centre",
         to_string(field), lack_of_centre(field));
  }
}

void require_widths(std::size_t setup, const Selection& selection) {
  const std::vector<double> widths = selection.selected(setup, &SpectralSetup::widths);
  const std::string& name = selection.description.names.widths;
  if (widths.size() != selection.setups[setup].channels) {
    fail(ErrorKind::input, "--bandwidth-smearing needs {}, which is missing or damaged", name);
  }
  for (std::size_t channel = 0; channel < widths.size(); ++channel) {
    if (widths[channel] > 0 && widths[channel] <= limits::frequency_hz) continue;
    fail(ErrorKind::input,
         "--bandwidth-smearing needs positive widths, and {} gives {} Hz for the channel at {:.9g} "
         "MHz",
         name, widths[channel],
         selection.selected(setup, &SpectralSetup::frequencies)[channel] / 1e6);
  }
}

/// For an error that only some of the selected fields may cause.
std::string_view other_fields_hint(const Selection& selection) {
  return selection.fields.size() > 1 ? ", or choose another field with --field" : "";
}

/// Only a listed spectrum needs checking at more than the lowest and the highest.
std::vector<double> selected_frequencies(const SkyModel& sky, const Selection& selection) {
  std::vector<double> all = {selection.lowest_frequency, selection.highest_frequency};
  if (std::ranges::none_of(sky.components,
                           [](const Component& it) { return it.spectrum.list != nullptr; }))
    return all;
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    if (selection.setups[setup].rows > 0)
      std::ranges::copy(selection.selected(setup, &SpectralSetup::frequencies),
                        std::back_inserter(all));
  }
  return all;
}

void require_j2000_positions(const SkyModel& sky, const Field& field, const Selection& selection) {
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (origin && origin->frame == Frame::j2000) return;
    fail(ErrorKind::unsupported,
         "its positions are {}, but field {} of {} is {}, so the sky moves past its centre; give "
         "the model in J2000 positions{}",
         origin ? "in B1950" : "offsets from the phase centre", to_string(field),
         selection.description.path.string(), to_string(field.phasing),
         other_fields_hint(selection));
  });
}

void require_same_frame(const SkyModel& sky, Frame frame, const Field& field,
                        const Selection& selection) {
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (!origin || origin->frame == frame) return;
    fail(ErrorKind::unsupported,
         "its positions are in {} but the phase centre is in {} for field {} of {}; give the model "
         "in the data's frame, or as offsets{}",
         to_string(origin->frame), to_string(frame), to_string(field),
         selection.description.path.string(), other_fields_hint(selection));
  });
}

}  // namespace

void require_predictable(const Selection& selection) {
  at_place(selection.description.path.string(), [&] {
    for (const Field* field : selection.fields) require_geometry(*field, selection);
    if (!selection.smearing.bandwidth) return;
    for (std::size_t setup = 0; setup < selection.setups.size(); ++setup)
      require_widths(setup, selection);
  });
}

void require_predictable(const ModelFile& model, const Selection& selection) {
  const Description& file = selection.description;
  const bool absolute = first_origin(model.sky).has_value();

  at_place(model.path.string(), [&] {
    if (!file.odd_feeds.empty() && !selection.terms.hold_feed_angles() &&
        has_polarisation(model.sky)) {
      fail(ErrorKind::unsupported, "a polarised model cannot be predicted for {}, where {}{}",
           file.path.string(), file.odd_feeds,
           has_label(file.setups, Correlation::xx, Correlation::yy)
               ? "; if its feeds are plain, give --x-feed north or east"
               : "");
    }
    // Fields of one kind ask the same of a model.
    std::set<std::pair<bool, std::optional<Frame>>> checked;
    for (const Field* field : selection.fields) {
      const std::optional<Direction> centre = is_drifting(*field) ? Direction{} : field->centre;
      const auto frame = centre ? std::optional(centre->frame) : std::nullopt;
      if (!checked.emplace(is_drifting(*field), frame).second) continue;
      if (is_drifting(*field)) require_j2000_positions(model.sky, *field, selection);
      if (absolute && !centre) {
        fail(ErrorKind::unsupported,
             "its positions are absolute, but field {} of {} has {}; give the model as offsets{}",
             to_string(*field), file.path.string(), lack_of_centre(*field),
             other_fields_hint(selection));
      }
      if (centre) require_same_frame(model.sky, centre->frame, *field, selection);
      validate(model.sky, {centre, selected_frequencies(model.sky, selection)});
    }
  });
}

}  // namespace skymodel::io
