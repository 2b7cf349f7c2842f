#include "io/sky/writers.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

std::string choose_columns(std::vector<Columns>& columns, const SkyModel& model) {
  std::erase_if(columns, [&](const Columns& it) {
    return it.needed_by != nullptr && std::ranges::none_of(model.components, it.needed_by);
  });
  std::string header;
  for (const Columns& each : columns) header += each.names;
  return header;
}

std::string row_text(const std::vector<Columns>& columns, const Component& component) {
  std::string row;
  for (const Columns& each : columns) row.append(each.cells(component)) += ',';
  row.pop_back();
  return row;
}

void require_writable_as_text(const Component& component) {
  const auto refuse = [](std::string_view what, std::string_view remedy) {
    fail(ErrorKind::unsupported, "neither a text table nor a list can hold {}; {}", what, remedy);
  };
  const ShapeKind kind = component.shape.kind;
  if (kind != ShapeKind::point && kind != ShapeKind::gaussian && kind != ShapeKind::shapelet) {
    const char* const round = kind == ShapeKind::disk ? "a disk" : "a ring";
    refuse(kind == ShapeKind::sphere ? "a sphere" : round, "use the model as it is");
  }
  const Spectrum& spectrum = component.spectrum;
  if (spectrum.band_start > 0 || std::isfinite(spectrum.band_end)) {
    refuse("steps in frequency", "leave out --image-steps, or convert one image at a time");
  }
  if (spectrum.parameter != StokesParameter::i && !significant_terms(spectrum).empty()) {
    refuse("a spectrum of Q, U or V that is not that of I",
           "convert the images of Stokes I, or those of one frequency");
  }
}

double positive_ra(const Component& component) {
  return within_one_turn(component.position.origin.value().ra);
}

std::span<const double> significant_terms(const Spectrum& spectrum) {
  std::span<const double> terms = spectrum.terms;
  while (!terms.empty() && terms.back() == 0) terms = terms.first(terms.size() - 1);
  return terms;
}

bool is_faraday_rotated(const Component& component) {
  return component.spectrum.rotation_measure != 0 &&
         (component.flux.q != 0 || component.flux.u != 0);
}

std::string sexagesimal_text(double angle, double unit, char mark, int decimals) {
  const auto [whole, minutes, seconds] = sexagesimal_parts(angle, unit, decimals, decimals - 1);
  const char* const plus = unit == degree ? "+" : "";
  return fmt::format("{}{:02}{}{:02}{}{}", angle < 0 ? "-" : plus, whole, mark, minutes, mark,
                     seconds);
}

std::string number_text(double value, double unit) {
  const double number = value / unit + 0.0;  // Never minus zero.
  // What was typed as 30 degrees comes back as 30, not as 29.999999999999996.
  if (unit != 1) {
    std::string typed = fmt::format("{:.15g}", number);
    if (to_number(typed).value_or(0) * unit == value) return typed;
  }
  return fmt::format("{}", number);
}

}  // namespace skymodel::io
