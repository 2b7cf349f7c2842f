#include "pipeline/checks/warnings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/polarisation.hpp"
#include "io/beams/beams.hpp"
#include "io/sky/image/components.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// From the nearest chosen field, or infinity if none is in the position's frame. An offset from
/// the phase centre needs no frame.
double distance_of(const Position& position, const Selection& selection) {
  if (!position.origin) return angle_from_centre(cosines_of(position, {}));
  double nearest = INFINITY;
  for (const Field* field : selection.fields) {
    if (!field->centre || field->centre->frame != position.origin->frame) continue;
    nearest = std::min(nearest, angle_from_centre(cosines_of(position, field->centre)));
  }
  return nearest;
}

/// `distance` is that of the model's stated centre from `target`.
std::optional<Warning> made_elsewhere(const ModelFile& model, double distance,
                                      std::string_view target) {
  if (!model.stated_centre || distance <= arcminute || !std::isfinite(distance)) return {};
  return warning(
      "other-centre",
      "it was made for {}, {:.3g} degrees from {}, which its offsets are being taken from; is this "
      "the right model?",
      to_string(*model.stated_centre), distance / degree, target);
}

std::optional<Warning> far_from_fields(const ModelFile& model, const Selection& selection) {
  if (selection.drifts()) return {};
  if (model.stated_centre) {
    const double distance = distance_of({.origin = model.stated_centre}, selection);
    if (auto doubt = made_elsewhere(model, distance, "the nearest phase centre")) return doubt;
  }
  if (model.chosen_by_place || selection.terms.has_beam()) return {};
  // Ten beams of a 25 m dish.
  const double far =
      std::clamp(10 * speed_of_light / selection.lowest_frequency / 25, degree, 10 * degree);
  // An image that is centred on a field was made for it, wherever its flux is.
  if (model.grid && distance_of({.origin = model.grid->origin}, selection) <= far) return {};
  double nearest = INFINITY;
  visit_components(model, [&](const Component& component) {
    if (nearest > far) nearest = std::min(nearest, distance_of(component.position, selection));
  });
  if (nearest <= far) return {};
  return warning(
      "far-from-fields",
      "it lies far from every field: its nearest component is {:.3g} degrees from a phase centre; "
      "is this the right model?",
      nearest / degree);
}

std::optional<Warning> made_in_another_frame(const ModelFile& model, const Selection& selection) {
  if (!model.stated_centre || first_origin(model.sky)) return {};
  for (const Field* field : selection.fields) {
    if (!field->centre || field->centre->frame == model.stated_centre->frame) continue;
    return warning(
        "other-frame",
        "its offsets are in {}, and field {} is in {}, where north is another way; they are being "
        "taken as they are, which turns the model about the phase centre",
        to_string(model.stated_centre->frame), to_string(*field), to_string(field->centre->frame));
  }
  return {};
}

std::optional<Warning> far_from_channels(const ModelFile& model, const Selection& selection) {
  if (!model.plane_bands.empty()) return {};
  const auto factor_outside = [&](double frequency) {
    return std::max(selection.lowest_frequency / frequency,
                    frequency / selection.highest_frequency);
  };
  double least_factor = INFINITY;
  std::optional<double> furthest;
  const auto note = [&](double frequency) {
    least_factor = std::min(least_factor, factor_outside(frequency));
    if (!furthest || factor_outside(frequency) > factor_outside(*furthest)) furthest = frequency;
  };
  for (const Component& component : model.sky.components) {
    const Spectrum& spectrum = component.spectrum;
    if (!spectrum.terms.empty()) note(spectrum.reference_frequency);
    if (spectrum.list)
      note(std::clamp(selection.lowest_frequency, spectrum.list->frequencies.front(),
                      spectrum.list->frequencies.back()));
  }
  if (model.stated_frequency) note(*model.stated_frequency);
  // Catalogues mix neighbouring bands, but a factor of 100 is more likely a wrong unit.
  if (!furthest || (least_factor <= 2 && factor_outside(*furthest) <= 100)) return {};
  return warning(
      "other-frequency",
      "{} was made for {:.4g} MHz, far from the data's frequencies of {:.4g} to {:.4g} MHz",
      least_factor <= 2 ? "part of it" : "it", *furthest / 1e6, selection.lowest_frequency / 1e6,
      selection.highest_frequency / 1e6);
}

double distance_from_bands(double frequency, const PlaneBands& bands) {
  const auto above = std::ranges::upper_bound(bands, frequency, {}, &PlaneBands::value_type::first);
  double distance = INFINITY;
  if (above != bands.end()) distance = above->first - frequency;
  if (above != bands.begin()) distance = std::min(distance, frequency - std::prev(above)->second);
  return std::max(distance, 0.0);
}

/// A single plane is flat, and so strays far more slowly than a polynomial.
double margin_around(const PlaneBands& bands) {
  if (bands.size() == 1) return (bands[0].first + bands[0].second) / 2 / 4;
  double width = 0;
  for (const auto& [start, end] : bands) width += end - start;
  return width / 10;
}

std::optional<Warning> beyond_planes(const ModelFile& model, const Selection& selection) {
  for (const PlaneBands& bands : model.plane_bands) {
    double worst = 0;
    double worst_distance = 0;
    for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
      for (const double frequency : selection.selected(setup, &SpectralSetup::frequencies)) {
        const double distance = distance_from_bands(frequency, bands);
        if (distance <= worst_distance) continue;
        worst = frequency;
        worst_distance = distance;
      }
    }
    if (worst_distance <= margin_around(bands)) continue;
    const double start = bands.front().first;
    const double end = bands.back().second;
    const bool in_gap = worst > start && worst < end;
    return warning(
        "beyond-planes",
        "its {} {:.6g} to {:.6g} MHz{}, so it is {} for the data at {:.6g} MHz, which are {:.3g} "
        "MHz from the nearest plane's band",
        bands.size() == 1 ? "plane covers" : "planes cover", start / 1e6, end / 1e6,
        in_gap ? " with gaps" : "", in_gap ? "interpolated" : "extrapolated", worst / 1e6,
        worst_distance / 1e6);
  }
  return {};
}

/// By the names that WSClean, CASA and DDFacet give their models.
bool seems_apparent(const ModelFile& model) {
  const std::string name = model.path.filename().string();
  for (const char* const intrinsic : {"-pb.", "-fpb.", "pbcor", ".int."}) {
    if (contains(name, intrinsic)) return false;
  }
  return is_one_of(model.format, {"cc", "difmap", "image"}) ||
         (model.format == "list" && contains(name, "-sources."));
}

std::optional<Warning> polarisation_doubt(const ModelFile& model, const Selection& selection) {
  const Beams* const beams = selection.terms.beams();
  if (beams != nullptr && selection.terms.traits().matrices && !beams->lack_phases()) return {};
  if (has_polarisation(model.sky)) {
    return warning("apparent-polarisation",
                   "it is polarised, and its {} taken as apparent: no parallactic rotation or "
                   "leakage is applied",
                   beams != nullptr ? "polarisation is" : "fluxes are");
  }
  if (!selection.has_correlation(carries_intensity) &&
      selection.description.feeds != FeedLayout::unlike) {
    return warning(
        "predicts-zero",
        "it is unpolarised, and the data have no parallel hand or Stokes I, so it predicts zero");
  }
  if (model.single_hand && selection.has_correlation([&](Correlation it) {
        return carries_intensity(it) && it != model.single_hand;
      })) {
    return warning("single-hand",
                   "it was made from {} alone, and is being taken as unpolarised Stokes I",
                   to_string(*model.single_hand));
  }
  return {};
}

std::optional<Warning> scale_doubt(const Statistics& fit, const Selection& selection,
                                   std::size_t models) {
  const double scale = fit.model_scale().value_or(1);
  // An incomplete model may fit best at any scale, but then it leaves much of the data.
  const double tolerance = fit.scaled_residual() < 0.2 * fit.data ? 0.15 : 0.05;
  const auto near = [&](double factor) { return std::abs(scale / factor - 1) < tolerance; };
  if (near(0.5) || near(2)) {
    const bool other_convention_fits =
        near(0.5) == (selection.convention == PolConvention::average) &&
        selection.has_correlation([](Correlation it) { return it > Correlation::v; });
    return warning(
        "factor-of-two",
        "the model would fit best scaled by {:.3g}, which suggests a factor of two: {}{}", scale,
        near(0.5) && models > 1 ? "if the models are of the same sources, give only one; otherwise "
                                : "",
        other_convention_fits ? fmt::format("try --pol-convention {}", near(0.5) ? "sum" : "avg")
                              : "check how the model and the data define Stokes I");
  }
  if (scale >= 1.0 / 3 && scale <= 3) return {};
  // Noise alone gives a faint model any scale.
  const double error = std::sqrt(fit.scaled_residual() / (2 * fit.samples * fit.model));
  if (std::min(scale, std::abs(scale - 1)) <= 5 * error) return {};
  return warning("scale",
                 "the model would fit best at a scale of {:.3g}; the data may be uncalibrated, or "
                 "the model may be incomplete, in other units, or without the primary beam",
                 scale);
}

}  // namespace

Warnings warnings_about(const Selection& selection, Operation operation) {
  const Description& file = selection.description;
  Warnings warnings;
  const auto warn = [&](const Warning& doubt) { warnings.push_back(doubt.at(file.path.string())); };
  std::ranges::for_each(file.warnings, warn);
  if (is_one_of(lower_case(file.units), {"k str", "mk str", "k", "mk", "kjy", "mjy", "ujy"})) {
    warn(warning("data-units", "the data are in {} and the model is in Jy; convert the data first",
                 file.units));
  }
  if (operation != Operation::predict && file.unwritten) {
    warn(warning("unwritten", "its visibilities were never written, and are taken as zero"));
  }
  if (operation == Operation::predict && file.convention &&
      file.convention != selection.convention) {
    warn(warning("other-convention", "the output's header will still give the pol convention as {}",
                 to_string(*file.convention)));
  }
  return warnings;
}

Warnings warnings_about_fluxes(const ModelFile& model, bool has_beam) {
  Warnings warnings = model.warnings;
  if (!has_beam) return warnings;
  std::erase_if(warnings, [](const Warning& it) { return it.code == "beam-corrected"; });
  if (has_components(model) && seems_apparent(model)) {
    warnings.push_back(
        warning("apparent-model",
                "{}: it seems to be a CLEAN model, whose fluxes already hold the beam, so that the "
                "beam would act twice; use one that is corrected for it, or leave out --beam",
                model.path.string()));
  }
  return warnings;
}

Warnings warnings_about(const ModelFile& model, const Selection& selection) {
  Warnings warnings = warnings_about_fluxes(model, selection.terms.has_beam());
  if (!has_components(model)) return warnings;
  for (const auto& doubt :
       {far_from_fields(model, selection), made_in_another_frame(model, selection),
        far_from_channels(model, selection), beyond_planes(model, selection),
        polarisation_doubt(model, selection)}) {
    if (doubt) warnings.push_back(doubt->at(model.path.string()));
  }
  const auto in_model = [&](char letter) {
    return parameters_of(model.sky).at(std::string_view("IQUV").find(letter));
  };
  const JobTerms& terms = selection.terms;
  for (const auto& [parameters, doubt] : selection.description.polarisation_doubts) {
    const bool of_x = doubt.code == "x-feed" && terms.has_beam();
    if (terms.hold_feed_angles() && (of_x || doubt.code == "feed-angles")) continue;
    // A beam that differs between X and Y polarises any model.
    if (std::ranges::any_of(parameters, in_model) || (of_x && terms.traits().matrices))
      warnings.push_back(doubt.at(selection.description.path.string()));
  }
  return warnings;
}

std::optional<Warning> made_for_another_centre(const ModelFile& model, const Direction& centre) {
  if (!model.stated_centre) return {};
  const double distance = angle_from_centre(cosines_of({.origin = model.stated_centre}, centre));
  return made_elsewhere(model, distance, "--centre");
}

Warnings warnings_about(const Statistics& fit, Operation operation, const Selection& selection,
                        std::size_t models) {
  if (fit.zero_models > 0 && !selection.description.column.empty()) {
    return {warning("zero-model",
                    "the model is zero in {:.0f} unflagged samples, so their ratio is written as "
                    "zero; the set's flags and weights are left as they were",
                    fit.zero_models)};
  }
  if (operation != Operation::subtract) return {};
  if (fit.weight == 0) {
    return {warning(
        "all-flagged",
        "no finite, unflagged cross-correlation of a parallel hand or Stokes I has a positive "
        "weight, so the fit could not be judged")};
  }
  Warnings warnings;
  if (fit.residual > fit.data * (1 + 1e-6)) {
    warnings.push_back(warning("residual-rose",
                               "the residual rose, from an rms of {:.5g} to {:.5g}",
                               *fit.rms(fit.data), *fit.rms(fit.residual)));
  }

  if (const auto doubt = scale_doubt(fit, selection, models)) warnings.push_back(*doubt);

  // The second test keeps rounding from deciding between two perfect fits.
  if (fit.mirrored_residual() < 0.8 * fit.residual && fit.residual > 1e-10 * fit.data &&
      fit.mirrored_residual() < fit.data) {
    warnings.push_back(warning(
        "mirrored",
        "the conjugate model fits much better (an rms of {:.5g} against {:.5g}): the model is "
        "mirrored through the phase centre, or the data's uvw have the opposite sign",
        *fit.rms(std::max(0.0, fit.mirrored_residual())), *fit.rms(fit.residual)));
  }
  return warnings;
}

}  // namespace skymodel::io
