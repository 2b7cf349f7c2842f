// The FITS lists of hyperdrive, LoBES and WODEN: a table of components, and one of shapelet terms.

#include <map>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/catalogue/catalogue.hpp"
#include "io/sky/hyperdrive/parts.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

using TermsByName = std::map<std::string, std::vector<ShapeletTerm>, std::less<>>;

TermsByName read_shapelet_table(const std::shared_ptr<FitsFile>& fits) {
  const Catalogue table = open_fits_catalogue(fits, 1).value_or(Catalogue());
  TermsByName terms;
  if (!table.find("COEFF")) return terms;
  RowPicker picker(table);
  const auto name = picker.text("NAME");
  const auto n1 = picker.number("N1");
  const auto n2 = picker.number("N2");
  const auto value = picker.number("COEFF");
  at_place("the table of shapelets", [&] {
    picker.read([&](CatalogueRow row) {
      terms[name(row)].push_back(shapelet_term(n1(row), n2(row), value(row)));
    });
  });
  return terms;
}

/// The columns that may give a spectrum.
class HyperdriveSpectra {
 public:
  explicit HyperdriveSpectra(const Catalogue& table, RowPicker& picker)
      : type_(picker.text("MOD_TYPE")),
        plain_{picker.number("NORM_COMP_PL"), picker.number("ALPHA_PL")},
        curved_{picker.number("NORM_COMP_CPL"), picker.number("ALPHA_CPL"),
                picker.number("CURVE_CPL")} {
    constexpr std::string_view prefix = "int_flx";
    for (const CatalogueColumn& column : table.columns) {
      const std::string name = lower_case(column.name);
      const auto megahertz =
          name.starts_with(prefix) ? to_number(name.substr(prefix.size())) : std::nullopt;
      if (megahertz) listed_.emplace_back(*megahertz * 1e6, picker.number(column.name));
    }
  }

  void set(Component& component, CatalogueRow row, const ModelOptions& options) const {
    constexpr double frequency = 200e6;
    const std::string type = type_(row);
    if (type == "pl") {
      component.flux.i = plain_[0](row);
      component.spectrum = logarithmic_spectrum({plain_[1](row)}, frequency, options);
    } else if (type == "cpl") {
      component.flux.i = curved_[0](row);
      component.spectrum =
          logarithmic_spectrum({curved_[1](row), curved_[2](row)}, frequency, options);
    } else if (type == "nan") {
      FluxList list;
      for (const auto& [hertz, flux] : listed_) {
        if (std::isnan(flux(row))) continue;
        list.frequencies.push_back(hertz);
        list.fluxes.push_back({flux(row)});
      }
      set_hyperdrive_list(component, std::move(list));
    } else {
      fail(ErrorKind::input, "MOD_TYPE is {}; it must be pl, cpl or nan", quote(type));
    }
  }

 private:
  TextField type_;
  std::array<NumberField, 2> plain_;
  std::array<NumberField, 3> curved_;
  std::vector<std::pair<double, NumberField>> listed_;
};

}  // namespace

bool has_hyperdrive_table(const FileHead& head) {
  const auto table = open_fits_catalogue(head.fits);
  return table && table->find("UNQ_SOURCE_ID") && table->find("MOD_TYPE") &&
         head.options.columns.empty();
}

ModelFile read_hyperdrive_fits(const ModelRequest& request) {
  const auto fits = std::make_shared<FitsFile>(request.path);
  const Catalogue table = open_fits_catalogue(fits).value_or(Catalogue());
  for (const char* name : {"UNQ_SOURCE_ID", "RA", "DEC", "COMP_TYPE", "MOD_TYPE"}) {
    if (!table.find(name))
      fail(ErrorKind::input, "it has no column {}, which hyperdrive's lists have", name);
  }
  const TermsByName shapelets = read_shapelet_table(fits);
  RowPicker picker(table);
  const auto source = picker.text("UNQ_SOURCE_ID");
  const auto name = picker.text("NAME");
  const auto type = picker.text("COMP_TYPE");
  const auto angle = [&](std::string_view column) { return picker.number(column, degree); };
  const std::array position = {angle("RA"), angle("DEC")};
  const std::array axes = {angle("MAJOR_DC"), angle("MINOR_DC"), angle("PA_DC")};
  const HyperdriveSpectra spectra(table, picker);

  ModelFile model;
  for (const char* column : {"V_MOD_TYPE", "LIN_MOD_TYPE"}) {
    if (!table.find(column)) continue;
    model.warnings.push_back(warning(
        "ignored-column", "its column {} is ignored, so that polarisation is left out", column));
  }
  reserve_rows(model, table.rows);
  picker.read([&](CatalogueRow row) {
    Component component = {.position = {.origin = Direction{position[0](row), position[1](row)}},
                           .name = source(row)};
    const std::string kind = type(row);
    if (!is_one_of(kind, {"P", "G", "S"}))
      fail(ErrorKind::input, "COMP_TYPE is {}; it must be P, G or S", quote(kind));
    if (kind != "P")
      component.shape = {ShapeKind::gaussian, axes[0](row), axes[1](row), axes[2](row)};
    if (kind == "S") {
      const auto found = shapelets.find(name(row));
      make_shapelet(component.shape,
                    found == shapelets.end() ? std::vector<ShapeletTerm>() : found->second);
    }
    spectra.set(component, row, request.options);
    add_component(model, std::move(component), request.options);
  });
  return model;
}

}  // namespace skymodel::io
