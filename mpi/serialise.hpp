#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>

#include "io/sky/model_file.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "mpi/collectives.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/plans/row_survey.hpp"

// How the pipeline's types travel between ranks.

/// The names are those of a structured binding, so a new field stops the build until it is listed.
#define SKYMODEL_SERIALISE(Type, ...)                             \
  void serialize(auto& archive, std::same_as<Type> auto& value) { \
    auto& [__VA_ARGS__] = value;                                  \
    archive(__VA_ARGS__);                                         \
  }

namespace cereal {

// As templates, these do not also take the strings that convert to paths.
void save(auto& archive, const std::same_as<std::filesystem::path> auto& path) {
  archive(path.native());
}

void load(auto& archive, std::same_as<std::filesystem::path> auto& path) {
  std::string text;
  archive(text);
  path = text;
}

}  // namespace cereal

namespace skymodel {

SKYMODEL_SERIALISE(Warning, code, text)
SKYMODEL_SERIALISE(FluxList, frequencies, fluxes, interpolation)
SKYMODEL_SERIALISE(Spectrum, law, frequency, terms, parameter, rotation_measure, start, end, list,
                   polarised_terms)
SKYMODEL_SERIALISE(Shape, kind, major, minor, angle, absolute, projected, terms)
SKYMODEL_SERIALISE(Component, position, flux, spectrum, shape, name, patch)
SKYMODEL_SERIALISE(Image, width, height, corner, step_x, step_y, planes, frequency, scale, start,
                   end)
SKYMODEL_SERIALISE(SkyModel, components, images)

namespace io {

SKYMODEL_SERIALISE(ImageFingerprint, planes, option)
SKYMODEL_SERIALISE(FluxColumns, rows, unit, stokes, frequencies, interpolation, indices, references)
SKYMODEL_SERIALISE(SkyMap, nside, nested, frame, pixels, fluxes)
SKYMODEL_SERIALISE(ModelFile, path, format, sky, centre, frequency, hand, version, versions,
                   warnings, left_out, flux_left_out, band, plane_bands, order, steps, mark, grid,
                   whole, chosen, map, conversion)
SKYMODEL_SERIALISE(ModelIdentity, name, fingerprint)
SKYMODEL_SERIALISE(PeeledDirection, name, components, flux, flux_found, subtracted)
SKYMODEL_SERIALISE(PeelSummary, solve, cells, cells_converged, directions)
SKYMODEL_SERIALISE(Summary, output, rows, components, terms, flux, device, method, convention,
                   before, after, scale, error, seconds, computing, warnings, left_out,
                   flux_left_out, below_horizon, data_column, output_column, plan, estimate,
                   samples, warning_codes, models, chi_squared, skipped, conversions, scale_applied,
                   peel, beam, beyond_beam)
SKYMODEL_SERIALISE(Outcome, summary, statistics, input)
SKYMODEL_SERIALISE(RowSurvey, counts, typical_uvw, rotated_uvw)
SKYMODEL_SERIALISE(HorizonRecord, has_set, ever_seen)
SKYMODEL_SERIALISE(Verification, powers, samples, rounding)
SKYMODEL_SERIALISE(Findings, devices, computing, estimate, statistics, horizon, verification, gains)

}  // namespace io
}  // namespace skymodel
