// hyperdrive's YAML. Each patch is a source, and so are the components that share a name.

#include <map>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::io {
namespace {

/// YAML 1.1 takes 1e-05 for text, unless it has a point.
std::string yaml_number(double value, double unit = 1) {
  std::string text = number_text(value, unit);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string yaml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted +=
        c < ' ' || c == 127 ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return quoted + '"';
}

std::string yaml_flux(double frequency, const Stokes& flux) {
  return fmt::format("{{freq: {}, i: {}, q: {}, u: {}, v: {}}}", yaml_number(frequency),
                     yaml_number(flux.i), yaml_number(flux.q), yaml_number(flux.u),
                     yaml_number(flux.v));
}

void put_yaml_shape(const Shape& shape, const PutLine& put) {
  if (shape.kind == ShapeKind::point) return put("  comp_type: point");
  put("  comp_type:");
  put(shape.kind == ShapeKind::gaussian ? "    gaussian:" : "    shapelet:");
  put("      maj: " + yaml_number(shape.major, arcsecond));
  put("      min: " + yaml_number(shape.minor, arcsecond));
  put("      pa: " + yaml_number(shape.position_angle, degree));
  if (shape.kind == ShapeKind::gaussian) return;
  put("      coeffs:");
  for (const auto [n1, n2, value] : *shape.terms)
    put(fmt::format("      - {{n1: {}, n2: {}, value: {}}}", n1, n2, yaml_number(value)));
}

void put_yaml_spectrum(const Component& component, const PutLine& put) {
  const Spectrum& spectrum = component.spectrum;
  put("  flux_type:");
  if (spectrum.list && spectrum.list->fluxes.size() > 1) {
    put("    list:");
    for (std::size_t entry = 0; entry < spectrum.list->fluxes.size(); ++entry)
      put("    - " + yaml_flux(spectrum.list->frequencies[entry], spectrum.list->fluxes[entry]));
    return;
  }
  const auto terms = significant_terms(spectrum);
  put(terms.size() > 1 ? "    curved_power_law:" : "    power_law:");
  put("      si: " + yaml_number(terms.empty() ? 0 : terms[0]));
  put("      fd: " + yaml_flux(terms.empty() ? 200e6 : spectrum.reference_frequency,
                               spectrum.list ? spectrum.list->fluxes.front() : component.flux));
  if (terms.size() > 1) put("      q: " + yaml_number(terms[1]));
}

}  // namespace

Warnings write_hyperdrive(const SkyModel& model, const PutLine& put) {
  std::map<std::string, std::size_t> places;
  std::vector<std::pair<std::string, std::vector<const Component*>>> sources;
  for (const Component& component : model.components) {
    std::string name = component.patch.empty() ? component.name : component.patch;
    if (name.empty()) name = fmt::format("component_{}", sources.size() + 1);
    const auto [place, is_new] = places.try_emplace(name, sources.size());
    if (is_new) sources.push_back({name, {}});
    sources[place->second].second.push_back(&component);
  }
  if (sources.empty()) put("{}");
  for (const auto& [name, components] : sources) {
    // A plain key may have only 1024 characters.
    const std::string key = yaml_string(name);
    put(key.size() < 1000 ? key + ':' : "? " + key + "\n:");
    for (const Component* component : components) {
      put("- ra: " + yaml_number(positive_ra(*component), degree));
      put("  dec: " + yaml_number(component->position.origin.value().dec, degree));
      put_yaml_shape(component->shape, put);
      put_yaml_spectrum(*component, put);
    }
  }
  return {};
}

}  // namespace skymodel::io
