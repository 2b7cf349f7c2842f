// The sky models of André Offringa's tools: sources, their components, and their spectra, in
// braces.

#include <algorithm>
#include <numbers>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/list/format.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

/// Words, quoted names and braces. The grammar is not recursive, so nesting needs no limit.
class AoWords {
 public:
  explicit AoWords(const std::filesystem::path& path) : lines_(path) {}

  const Line& line() const { return line_; }

  bool at_end() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t,"), rest_.size()));
      if (!rest_.empty() && !rest_.starts_with('#')) return false;
      const auto line = lines_.next();
      line_ = line.value_or(Line{line_.number});
      rest_ = line_.text;
      if (!line) return true;
    }
  }

  std::string next() {
    if (at_end()) fail(ErrorKind::input, "the file ends before its last brace; is it cut off?");
    const bool quoted = rest_.starts_with('"');
    const std::size_t end =
        quoted ? rest_.find('"', 1)
               : std::clamp<std::size_t>(rest_.find_first_of(" \t,{}"), 1, rest_.size());
    if (end == std::string_view::npos) fail(ErrorKind::input, "a quote is never closed");
    const bool brace = rest_.starts_with('{') || rest_.starts_with('}');
    std::string word(quoted ? rest_.substr(1, end - 1) : rest_.substr(0, brace ? 1 : end));
    rest_.remove_prefix(word.size() + (quoted ? 2 : 0));
    return word;
  }

  double number(std::string_view what) { return parse_value(next(), what); }

  double unit(Dimension dimension) {
    const std::string word = next();
    const auto found = to_unit(word);
    if (found && found->dimension == dimension) return found->scale;
    fail(ErrorKind::input, "{} should be a unit such as {}", quote(word),
         usual_units(dimension).front().name);
  }

  /// Calls `take` with the word that starts each entry between braces. It returns whether it knows
  /// it.
  void block(const auto& take) {
    if (const std::string word = next(); word != "{")
      fail(ErrorKind::input, "{} should be an opening brace", quote(word));
    for (std::string word = next(); word != "}"; word = next()) {
      if (!take(word)) fail(ErrorKind::input, "{} has no meaning here", quote(word));
    }
  }

 private:
  LineReader lines_;
  Line line_;
  std::string_view rest_;
};

/// A sed or a measurement.
struct AoFlux {
  double frequency = 0;
  Stokes flux = {NAN};
  SpectralLaw law = SpectralLaw::logarithmic;
  std::vector<double> terms = {};
};

AoFlux read_ao_flux(AoWords& words) {
  AoFlux given;
  words.block([&](const std::string& key) {
    if (key == "frequency" || key == "bandwidth") {
      const double number = words.number(key);
      const double hertz = number * words.unit(Dimension::frequency);
      if (key == "frequency") given.frequency = hertz;
    } else if (key == "fluxdensity") {
      const double scale = words.unit(Dimension::flux);
      for (double* value : {&given.flux.i, &given.flux.q, &given.flux.u, &given.flux.v})
        *value = scale * words.number(key);
    } else if (key == "spectral-index" || key == "polynomial") {
      given.law = key == "polynomial" ? SpectralLaw::polynomial : SpectralLaw::logarithmic;
      double scale = 1;
      words.block([&](const std::string& term) {
        given.terms.push_back(scale * parse_value(term, "a spectral term"));
        if (key != "polynomial") scale /= std::numbers::ln10;  // The logarithms are to base 10.
        return true;
      });
    } else {
      return false;
    }
    return true;
  });
  return given;
}

double read_ao_angle(AoWords& words, double leading_unit) {
  const std::string text = words.next();
  const auto angle = contains(text, ":") ? to_coordinate(text, leading_unit) : to_list_angle(text);
  if (angle && !to_value(text)) return *angle;
  fail(ErrorKind::input, "{} is not an angle such as 0h25m49.2s or -26d02m13s", quote(text));
}

Component read_ao_component(AoWords& words, const ModelOptions& options) {
  Component component;
  std::string type = "point";
  std::vector<AoFlux> fluxes;
  bool has_sed = false;
  words.block([&](const std::string& key) {
    if (key == "type") {
      type = words.next();
    } else if (key == "position") {
      component.position.origin =
          Direction{read_ao_angle(words, hour), read_ao_angle(words, degree)};
    } else if (key == "shape") {
      component.shape = {ShapeKind::gaussian, words.number(key) * arcsecond,
                         words.number(key) * arcsecond, words.number(key) * degree};
    } else if (key == "sed" || key == "measurement") {
      has_sed |= key == "sed";
      fluxes.push_back(read_ao_flux(words));
    } else {
      return false;
    }
    return true;
  });
  if (type == "point") component.shape = {};
  if (type != "point" && (type != "gaussian" || component.shape.kind == ShapeKind::point)) {
    fail(ErrorKind::input, "the type is {}; it must be point, or gaussian with a shape",
         quote(type));
  }
  if (!component.position.origin || fluxes.empty() || (has_sed && fluxes.size() > 1)) {
    fail(ErrorKind::input, "a component needs a position, and either one sed or some measurements");
  }
  if (fluxes.size() > 1) {
    FluxList list;
    for (const AoFlux& each : fluxes) {
      list.frequencies.push_back(each.frequency);
      list.fluxes.push_back(each.flux);
    }
    set_listed_fluxes(component, std::move(list));
    return component;
  }
  auto& [frequency, flux, law, terms] = fluxes.front();
  component.flux = flux;
  component.spectrum = logarithmic_spectrum(std::move(terms), frequency, options);
  component.spectrum.law = law;
  return component;
}

void read_ao_source(AoWords& words, const ModelOptions& options, ModelFile& model) {
  std::vector<Component>& components = model.sky.components;
  const std::size_t first = components.size();
  std::string name;
  std::string cluster;
  words.block([&](const std::string& key) {
    if (key == "name") name = words.next();
    if (key == "cluster") cluster = words.next();
    if (key == "component") add_component(model, read_ao_component(words, options), options);
    return is_one_of(key, {"name", "cluster", "component"});
  });
  for (Component& component : std::span(components).subspan(first)) {
    component.name = name;
    component.patch = cluster;
  }
}

}  // namespace

bool has_ao_mark(const FileHead& head) {
  return std::ranges::any_of(head.lines, [](const std::string& line) {
    const auto words = split_words(line);
    return words.size() == 3 && words[0] == "skymodel" && words[1] == "fileformat";
  });
}

ModelFile read_ao(const ModelRequest& request) {
  ModelFile model;
  AoWords words(request.path);
  try {
    while (!words.at_end()) {
      const std::string word = words.next();
      if (word == "source") {
        read_ao_source(words, request.options, model);
      } else if (word != "skymodel" || words.next() != "fileformat" ||
                 !is_one_of(words.next(), {"1.0", "1.1"})) {
        fail(ErrorKind::input, "{} should start a source, or \"skymodel fileformat 1.1\"",
             quote(word));
      }
    }
  } catch (const Error& error) {
    fail(error, "line {}: {}", words.line().number, error.what());
  }
  return model;
}

}  // namespace skymodel::io
