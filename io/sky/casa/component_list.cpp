// CASA's component lists: a table with a row for each component.

#include <algorithm>

#include "io/sky/casa/records.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/frames.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {
namespace {

Shape casa_shape(const ms::Record& row) {
  const std::string name = text_field(row, "Shape");
  if (name == "Point") return {};
  if (name != "Gaussian" && name != "Disk") {
    fail(ErrorKind::unsupported, "the shape is {}; skymodel predicts Point, Gaussian and Disk",
         quote(name));
  }
  const std::vector<double> axes = number_field(row, "Shape_Parameters", 3);
  return {.kind = name == "Disk" ? ShapeKind::disk : ShapeKind::gaussian,
          .major = axes[0],
          .minor = axes[1],
          .position_angle = axes[2],
          .projected = true};
}

FluxList casa_table_of_fluxes(const ms::Record& row) {
  FluxList list = {number_field(row, "Spectral_Record/tabFreqVal"), {}, Interpolation::linear};
  const auto values = [&](char letter) {
    return number_field(row, fmt::format("Spectral_Record/{}val", letter), list.frequencies.size());
  };
  const std::array all = {values('i'), values('q'), values('u'), values('v')};
  for (std::size_t entry = 0; entry < list.frequencies.size(); ++entry)
    list.fluxes.push_back({all[0][entry], all[1][entry], all[2][entry], all[3][entry]});
  return list;
}

void set_casa_spectrum(Component& component, const ms::Record& row, const ModelOptions& options) {
  const std::string kind = text_field(row, "Spectrum_Shape");
  if (kind == "Constant") return;
  if (kind == "Tabular Spectrum") return set_listed_fluxes(component, casa_table_of_fluxes(row));
  const double frequency = number_field(row, "Reference_Frequency").front();
  const std::vector<double> terms = number_field(row, "Spectral_Parameters");
  const auto set_terms = [&](const std::vector<double>& of_i,
                             const Spectrum::PolarisedTerms& others) {
    component.spectrum = logarithmic_spectrum(of_i, frequency, options);
    if (component.flux.q == 0 && component.flux.u == 0 && component.flux.v == 0) return;
    component.spectrum.reference_frequency = frequency;
    component.spectrum.polarised_terms = std::make_shared<const Spectrum::PolarisedTerms>(others);
  };
  if (kind == "Power Logarithmic Polynomial") return set_terms(terms, {});
  if (kind != "Spectral Index")
    fail(ErrorKind::unsupported, "the spectrum {} is unknown", quote(kind));
  const std::vector<double> indices = number_field(row, "Spectral_Record/stokesindex", 0);
  if (indices.size() != 4) {
    component.spectrum = logarithmic_spectrum({terms.front()}, frequency, options);
    return;
  }
  const double linear = indices[0] + indices[1];
  set_terms({indices[0]}, {{{linear}, {linear}, {indices[0] + indices[3]}}});
  set_rotation_measure(component, indices[2], frequency, options);
}

void add_casa_component(const ms::Record& row, const ModelOptions& options, ModelFile& model) {
  const auto unit = to_unit(text_field(row, "Flux_Unit"));
  if (!unit || unit->dimension != Dimension::flux ||
      text_field(row, "Flux_Polarisation") != "Stokes") {
    fail(
        ErrorKind::unsupported,
        "its flux is {} in {}; convert it to Stokes in Jy, with convertfluxpol and convertfluxunit",
        quote(text_field(row, "Flux_Polarisation")), quote(text_field(row, "Flux_Unit")));
  }
  std::vector<double> flux = number_field(row, "Flux", 4);
  for (double& value : flux) value *= unit->scale;
  Component component = {.flux = {flux[0], flux[1], flux[2], flux[3]},
                         .shape = casa_shape(row),
                         .name = text_field(row, "Label")};
  set_casa_spectrum(component, row, options);
  const std::vector<double> direction = number_field(row, "Reference_Direction", 2);
  const SkyFrame frame = to_sky_frame(text_field(row, "Direction_Frame"));
  set_position(component, direction[0], direction[1], frame);
  note_frame(model, frame);
  add_component(model, std::move(component), options);
}

}  // namespace

bool is_component_list(const FileHead& head) {
  return is_casa_table(head.path, "Component List");
}

ModelFile read_component_list(const ModelRequest& request) {
  ModelFile model;
  std::size_t number = 0;
  with_casacore([&] {
    ms::read_records(request.path, [&](const ms::Record& row) {
      at_numbered("component", ++number, [&] { add_casa_component(row, request.options, model); });
    });
  });
  return model;
}

}  // namespace skymodel::io
