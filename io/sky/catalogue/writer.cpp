// A FITS table with the text table's columns.

#include <algorithm>

#include "core/base/units.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::io {

Warnings write_fits_table(const SkyModel& model, const std::filesystem::path& path) {
  using It = const Component&;
  std::vector<NewFitsColumn> columns;
  const auto add = [&](const char* name, const char* unit, double (*value_in)(It)) {
    NewFitsColumn& column = columns.emplace_back(NewFitsColumn{name, unit});
    for (It component : model.components)
      column.numbers.push_back(value_in(component) / (column.unit == "deg" ? degree : 1));
  };
  if (std::ranges::any_of(model.components, [](It it) { return !it.name.empty(); })) {
    NewFitsColumn& names = columns.emplace_back(NewFitsColumn{"name"});
    for (It component : model.components) names.texts.push_back(component.name);
  }
  add("ra", "deg", positive_ra);
  add("dec", "deg", [](It it) { return it.position.origin.value().dec; });
  add("flux", "Jy", [](It it) { return it.flux.i; });
  add("q", "Jy", [](It it) { return it.flux.q; });
  add("u", "Jy", [](It it) { return it.flux.u; });
  add("v", "Jy", [](It it) { return it.flux.v; });
  add("major", "deg", [](It it) { return it.shape.kind == ShapeKind::point ? 0 : it.shape.major; });
  add("minor", "deg", [](It it) { return it.shape.kind == ShapeKind::point ? 0 : it.shape.minor; });
  add("posangle", "deg", [](It it) { return it.shape.position_angle; });
  add("spectral_index", "",
      [](It it) { return it.spectrum.terms.empty() ? 0 : it.spectrum.terms[0]; });
  add("ref_freq", "Hz", [](It it) { return it.spectrum.reference_frequency; });
  write_fits_columns(path, columns, {{"RADESYS", "ICRS"}});
  return {};
}

}  // namespace skymodel::io
