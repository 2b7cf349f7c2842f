#include "pipeline/warnings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/geometry.hpp"
#include "core/polarisation.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "pipeline/turned_feeds.hpp"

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

std::optional<std::string> far_from_fields(const ModelFile& model, const Selection& selection) {
  if (std::ranges::any_of(selection.fields, [](const Field* it) { return is_earthbound(*it); })) {
    return {};
  }
  if (model.stated_centre) {
    const double distance = distance_of({.origin = model.stated_centre}, selection);
    if (distance > arcminute && std::isfinite(distance)) {
      return fmt::format(
          "it was made for {}, {:.3g} degrees from the nearest field, and its offsets are being "
          "taken from the data's phase centre; is this the right model?",
          to_string(*model.stated_centre), distance / degree);
    }
  }
  // Ten beams of a 25 m dish.
  const double far =
      std::clamp(10 * speed_of_light / selection.lowest_frequency / 25, degree, 10 * degree);
  double nearest = INFINITY;
  for (const Component& component : model.sky.components) {
    nearest = std::min(nearest, distance_of(component.position, selection));
    if (nearest <= far) return {};
  }
  return fmt::format(
      "it lies far from every field: its nearest component is {:.3g} degrees from a phase centre; "
      "is this the right model?",
      nearest / degree);
}

std::optional<std::string> far_from_channels(const ModelFile& model, const Selection& selection) {
  if (model.covered_band) return {};
  std::optional<double> distant;
  const auto near = [&](double frequency) {
    distant = frequency;
    return frequency >= selection.lowest_frequency / 2 &&
           frequency <= selection.highest_frequency * 2;
  };
  for (const Component& component : model.sky.components) {
    if (!component.spectrum.terms.empty() && near(component.spectrum.reference_frequency))
      return {};
  }
  if ((model.stated_frequency && near(*model.stated_frequency)) || !distant) return {};
  return fmt::format(
      "it was made for {:.4g} MHz, far from the data's frequencies of {:.4g} to {:.4g} MHz",
      *distant / 1e6, selection.lowest_frequency / 1e6, selection.highest_frequency / 1e6);
}

std::optional<std::string> beyond_planes(const ModelFile& model, const Selection& selection) {
  if (!model.covered_band) return {};
  const auto [start, end] = *model.covered_band;
  const double margin = (end - start) / 10;
  if (selection.lowest_frequency >= start - margin && selection.highest_frequency <= end + margin) {
    return {};
  }
  return fmt::format(
      "its planes cover {:.6g} to {:.6g} MHz, so it is extrapolated for data of {:.6g} to {:.6g} "
      "MHz, which reach well outside that band",
      start / 1e6, end / 1e6, selection.lowest_frequency / 1e6, selection.highest_frequency / 1e6);
}

std::optional<std::string> polarisation_doubt(const ModelFile& model, const Selection& selection) {
  if (has_polarisation(model.sky)) {
    return "it is polarised, and its fluxes are taken as apparent: no parallactic rotation or "
           "leakage is applied";
  }
  if (!selection.has_product(carries_intensity) &&
      selection.description.feeds != FeedLayout::unlike) {
    return "it is unpolarised, and the data have no parallel hand or Stokes I, so it predicts zero";
  }
  if (model.single_hand && selection.has_product([&](Correlation it) {
        return carries_intensity(it) && it != model.single_hand;
      })) {
    return fmt::format("it was made from {} alone, and is being taken as unpolarised Stokes I",
                       to_string(*model.single_hand));
  }
  return {};
}

}  // namespace

Warnings warnings_about(const Selection& selection, Operation operation) {
  const Description& file = selection.description;
  Warnings warnings;
  const auto warn = [&](std::string_view doubt) {
    warnings.push_back(fmt::format("{}: {}", file.path.string(), doubt));
  };
  if (lower_case(file.units) == "k str") {
    warn("the data are in K str and the model is in Jy; convert the data first");
  }
  if (file.feeds == FeedLayout::unlike) {
    warn(
        "Header/feed_angle differs between antennas, or between X and Y by other than a right "
        "angle, so even Stokes I is turned; that is wrong for data that were corrected for it");
  }
  if (operation != Operation::predict && file.unwritten) {
    warn("its visibilities were never written, and are taken as zero");
  }
  if (operation == Operation::predict && file.convention &&
      file.convention != selection.convention) {
    warn(fmt::format("the output's header will still give the pol convention as {}",
                     to_string(*file.convention)));
  }
  return warnings;
}

Warnings warnings_about(const ModelFile& model, const Selection& selection) {
  Warnings warnings = model.warnings;
  for (const auto check : {far_from_fields, far_from_channels, beyond_planes, polarisation_doubt}) {
    if (const auto doubt = check(model, selection)) {
      warnings.push_back(fmt::format("{}: {}", model.path.string(), *doubt));
    }
  }
  return warnings;
}

Warnings warnings_about(const Statistics& fit, const Selection& selection) {
  if (fit.weight == 0) {
    return {
        "no finite, unflagged cross-correlation of a parallel hand or Stokes I has a positive "
        "weight, so the fit could not be judged"};
  }
  Warnings warnings;
  if (fit.residual > fit.data * (1 + 1e-6)) {
    warnings.push_back(fmt::format("the residual rose, from an rms of {:.5g} to {:.5g}",
                                   *fit.rms(fit.data), *fit.rms(fit.residual)));
  }

  const double scale = fit.model_scale().value_or(1);
  const auto near = [&](double factor) { return std::abs(scale / factor - 1) < 0.15; };
  if (near(0.5) || near(2)) {
    const bool other_convention_fits =
        near(0.5) == (selection.convention == PolConvention::average) &&
        selection.has_product([](Correlation it) { return it > Correlation::v; });
    warnings.push_back(fmt::format(
        "the model would fit best scaled by {:.3g}, which suggests a factor of two: {}", scale,
        other_convention_fits ? fmt::format("try --pol-convention {}", near(0.5) ? "sum" : "avg")
                              : "check how the model and the data define Stokes I"));
  }

  // The second test keeps rounding from deciding between two perfect fits.
  if (fit.mirrored_residual() < 0.8 * fit.residual && fit.residual > 1e-10 * fit.data &&
      fit.mirrored_residual() < fit.data) {
    warnings.push_back(fmt::format(
        "the conjugate model fits much better (an rms of {:.5g} against {:.5g}): the model is "
        "mirrored through the phase centre, or the data's uvw have the opposite sign",
        *fit.rms(std::max(0.0, fit.mirrored_residual())), *fit.rms(fit.residual)));
  }
  return warnings;
}

}  // namespace skymodel::io
