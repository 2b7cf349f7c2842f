// The text table, with commas, since blanks could not show an empty cell.

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "io/sky/writers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

std::string table_name(std::string_view name) {
  if (name.empty()) return {};
  // A blank keeps a spreadsheet from running the name as a formula, and the reader drops it.
  std::string cell = contains("=+-@", name.substr(0, 1)) ? "\" " : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string table_position(const Component& component) {
  const auto& [l, m, origin] = component.position;
  return number_text(origin ? origin->ra : l, degree) + ',' +
         number_text(origin ? origin->dec : m, degree);
}

std::string table_polarisation(const Component& component) {
  const auto& [i, q, u, v] = component.flux;
  return fmt::format("{},{},{}", number_text(q), number_text(u), number_text(v));
}

std::string table_shape(const Component& component) {
  const Shape& shape = component.shape;
  if (shape.kind == ShapeKind::point) return "0,0,0";
  return fmt::format("{},{},{}", number_text(shape.major, degree), number_text(shape.minor, degree),
                     number_text(shape.position_angle, degree));
}

std::string table_spectrum(const Component& component) {
  const auto terms = significant_terms(component.spectrum);
  if (terms.empty()) return "0,";
  return number_text(terms[0]) + ',' + number_text(component.spectrum.reference_frequency);
}

}  // namespace

void require_writable_in_table(const Component& component) {
  require_writable_as_text(component);
  const auto refuse = [](std::string_view what, std::string_view other_remedy = "") {
    fail(ErrorKind::unsupported, "a text table cannot hold {}; write a list, named .txt{}", what,
         other_remedy);
  };
  const std::size_t terms = significant_terms(component.spectrum).size();
  if (terms > 0 && component.spectrum.law == SpectralLaw::polynomial)
    refuse("a polynomial spectrum");
  if (terms > 1) refuse("a curved spectrum");
  if (is_faraday_rotated(component)) refuse("a rotation measure");
  if (component.shape.absolute && component.shape.kind == ShapeKind::gaussian)
    refuse("OrientationIsAbsolute");
  if (component.position.origin.value_or(Direction{}).frame != Frame::j2000) {
    refuse("a position in B1950");
  }
  if (!component.patch.empty()) {
    refuse("the patch " + quote(component.patch), ", or give --drop-patches");
  }
}

Warnings write_table(const SkyModel& model, const PutLine& put) {
  using It = const Component&;
  std::vector<Columns> columns = {
      {"flux", nullptr, [](It it) { return number_text(it.flux.i); }},
      {",deltax,deltay", [](It it) { return !it.position.origin; }, table_position},
      {",ra,dec", [](It it) { return it.position.origin.has_value(); }, table_position},
      {",q,u,v", [](It it) { return is_polarised(it.flux); }, table_polarisation},
      {",major,minor,posangle", [](It it) { return it.shape.kind != ShapeKind::point; },
       table_shape},
      {",spectral_index,ref_freq", [](It it) { return !significant_terms(it.spectrum).empty(); },
       table_spectrum},
      {",name", [](It it) { return !it.name.empty(); }, [](It it) { return table_name(it.name); }}};
  // Even an empty table needs a position in its header.
  put(model.components.empty() ? "flux,ra,dec" : choose_columns(columns, model));
  for (const Component& component : model.components) put(row_text(columns, component));
  return {};
}

}  // namespace skymodel::io
