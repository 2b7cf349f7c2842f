// Tigger's own form, .lsm.html. Its values are Python literals, which are parsed and never run.

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/readers.hpp"
#include "io/sky/tigger/objects.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Without what NumPy 2 puts round it, as in np.float64(1.5).
std::string_view literal_of(const TiggerObject& object) {
  const std::string_view text = object.value;
  const std::size_t open = text.find('(');
  if (!text.starts_with("np.") || open == std::string_view::npos) return text;
  return enclosed_by("()", text.substr(open)).value_or(text);
}

double tigger_number(const TiggerObject& object) {
  return literal_of(object) == "None" ? 0 : parse_value(literal_of(object), "a value");
}

std::string tigger_text(const TiggerObject& object) {
  std::string_view text = literal_of(object);
  if (text.starts_with("u'") || text.starts_with("b'")) text.remove_prefix(1);
  return std::string(enclosed_by("''", text).value_or(enclosed_by("\"\"", text).value_or(text)));
}

/// Those that are known by their place, of which there must be so many.
std::vector<const TiggerObject*> placed_arguments(const TiggerObject& object, std::size_t count) {
  std::vector<const TiggerObject*> found;
  for (const TiggerObject& argument : object.arguments) {
    if (argument.name.empty()) found.push_back(&argument);
  }
  if (found.size() == count) return found;
  fail(ErrorKind::input, "a {} has {} values, and should have {}", quote(object.type), found.size(),
       count);
}

std::vector<double> tigger_numbers(const TiggerObject& object, std::size_t count) {
  std::vector<double> numbers;
  for (const TiggerObject* argument : placed_arguments(object, count))
    numbers.push_back(tigger_number(*argument));
  return numbers;
}

void require_tigger_type(const TiggerObject& object,
                         std::initializer_list<std::string_view> types) {
  if (is_one_of(object.type, types)) return;
  fail(ErrorKind::unsupported, "a source has a {} where skymodel reads a {}", quote(object.type),
       *types.begin());
}

Spectrum tigger_spectrum(const TiggerObject& given, const ModelOptions& options) {
  require_tigger_type(given, {"SpectralIndex"});
  const auto arguments = placed_arguments(given, 2);
  const TiggerObject& index = *arguments[0];
  return logarithmic_spectrum(is_one_of(index.type, {"list", "tuple"})
                                  ? tigger_numbers(index, index.arguments.size())
                                  : std::vector{tigger_number(index)},
                              tigger_number(*arguments[1]), options);
}

Component tigger_component(const TiggerObject& source, const ModelOptions& options) {
  const auto arguments = placed_arguments(source, 3);
  const TiggerObject& flux = *arguments[2];
  require_tigger_type(*arguments[1], {"Position"});
  require_tigger_type(flux, {"Flux", "Polarization", "PolarizationWithRM"});
  const std::vector<double> position = tigger_numbers(*arguments[1], 2);
  std::vector<double> values = tigger_numbers(flux, flux.type == "Flux"           ? 1
                                                    : flux.type == "Polarization" ? 4
                                                                                  : 6);
  values.resize(6);
  Component component = {.position = {.origin = Direction{position[0], position[1]}},
                         .flux = {values[0], values[1], values[2], values[3]},
                         .name = tigger_text(*arguments[0])};
  std::optional<Spectrum> spectrum;
  for (const TiggerObject& argument : source.arguments) {
    if (argument.value == "None") continue;
    if (argument.name == "spectrum") spectrum = tigger_spectrum(argument, options);
    if (argument.name == "cluster") component.patch = tigger_text(argument);
    if (argument.name != "shape") continue;
    require_tigger_type(argument, {"Gaussian"});
    const std::vector<double> axes = tigger_numbers(argument, 3);
    component.shape = gaussian_or_point(axes[0], axes[1], axes[2]);
  }
  component.spectrum = spectrum ? *spectrum : logarithmic_spectrum({}, values[5], options);
  set_rotation_measure(component, values[4], values[5], options);
  return component;
}

}  // namespace

bool has_tigger_tags(const FileHead& head) {
  const std::string start = lower_case(head.start);
  return contains(start, "<body mdltype=");
}

ModelFile read_tigger_html(const ModelRequest& request) {
  ModelFile model;
  visit_tigger_sources(read_whole_text(request.path), [&](const TiggerObject& source) {
    add_component(model, tigger_component(source, request.options), request.options);
  });
  return model;
}

}  // namespace skymodel::io
