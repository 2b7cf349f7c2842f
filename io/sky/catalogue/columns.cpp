#include "io/sky/catalogue/columns.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

struct KnownCatalogue {
  std::string_view marks;  ///< The columns that it is known by.
  /// Those that it may have. `spare_flux` stands in where the flux is blank.
  std::string_view columns;
  double frequency = 0;
  bool shapes_on_sky = true;
  bool convolved = false;
};

constexpr auto known_catalogues = std::to_array<KnownCatalogue>({
    // PyBDSF
    {"Total_flux Isl_id",
     "name=Source_id,name=Gaus_id,ra=RA[deg],dec=DEC[deg],flux=Total_flux[Jy],q=Total_Q[Jy],"
     "u=Total_U[Jy],v=Total_V[Jy],major=DC_Maj[deg],minor=DC_Min[deg],posangle=DC_PA[deg],"
     "spectral_index=Spec_Indx"},
    // GLEAM-X, as hyperdrive reads it
    {"S_200 alpha",
     "name=Name,ra=RAJ2000[deg],dec=DEJ2000[deg],flux=S_200[Jy],spectral_index=alpha,"
     "curvature=beta,major=a[arcsec],minor=b[arcsec],posangle=pa[deg]",
     200e6, false},
    // GLEAM, from VizieR
    {"Fintwide",
     "name=GLEAM,ra=RAJ2000[deg],dec=DEJ2000[deg],flux=Fintwide[Jy],flux=Fintfit200[Jy],"
     "spare_flux=Fintwide[Jy],spectral_index=alpha,major=awide[arcsec],minor=bwide[arcsec],"
     "posangle=pawide[deg],psf_major=psfawide[arcsec],psf_minor=psfbwide[arcsec],"
     "psf_posangle=psfPAwide[deg]",
     200e6, true, true},
    // GLEAM, with the survey's own names
    {"int_flux_wide",
     "name=Name,ra=RAJ2000[deg],dec=DEJ2000[deg],flux=int_flux_wide[Jy],flux=int_flux_fit_200[Jy],"
     "spare_flux=int_flux_wide[Jy],spectral_index=alpha,major=a_wide[arcsec],minor=b_wide[arcsec],"
     "posangle=pa_wide[deg],psf_major=psf_a_wide[arcsec],psf_minor=psf_b_wide[arcsec],"
     "psf_posangle=psf_pa_wide[deg]",
     200e6, true, true},
    // Aegean
    {"int_flux peak_flux local_rms",
     "name=uuid,ra=ra[deg],dec=dec[deg],flux=int_flux[Jy],major=a[arcsec],minor=b[arcsec],"
     "posangle=pa[deg],psf_major=psf_a[arcsec],psf_minor=psf_b[arcsec],psf_posangle=psf_pa[deg]",
     0, true, true},
});

/// From "flux=Fintwide[mJy]".
std::pair<std::string, ChosenColumn> choice_in(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    fail(ErrorKind::usage, "--columns has {}; give each as in ra=RAJ2000,flux=Fintwide[mJy]",
         quote(text));
  }
  const std::string_view column = trim(text.substr(equals + 1));
  const std::size_t bracket =
      column.ends_with(']') ? std::min(column.rfind('['), column.size()) : column.size();
  return {std::string(trim(text.substr(0, equals))),
          {std::string(trim(column.substr(0, bracket))),
           std::string(enclosed_by("[]", column.substr(bracket)).value_or(""))}};
}

/// Of two for one quantity, the later that the table has.
void add_present(std::string_view columns, const Catalogue& table, CatalogueLayout& layout) {
  for (const std::string_view text : split_words(columns, ",")) {
    auto [quantity, column] = choice_in(text);
    column.unit_is_default = true;
    if (table.find(column.name)) layout.columns[quantity] = column;
  }
}

/// From a name such as Flux_1.5e+02_MHz.
std::optional<double> frequency_in_name(std::string_view name) {
  const std::size_t digit = name.find_first_of("0123456789");
  const std::size_t hertz = name.find("Hz");
  if (digit > hertz || hertz == std::string_view::npos) return {};
  std::string text(name.substr(digit, hertz + 2 - digit));
  std::erase(text, '_');
  return to_scaled(text, {{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}});
}

/// Its coordinates are named for their frame, and its fluxes for their frequencies.
std::optional<CatalogueLayout> pyradiosky_layout(const Catalogue& table) {
  const std::vector<CatalogueColumn>& columns = table.columns;
  if (columns.size() < 4 || lower_case(columns[0].name) != "source_id") return {};
  const std::string longitude = lower_case(columns[1].name);
  const std::string latitude = lower_case(columns[2].name);
  const std::string frame = longitude.starts_with("ra_") ? longitude.substr(3) : "";
  const bool is_frame = is_one_of(frame, {"icrs", "fk4", "fk5"}) ||
                        (frame.find_first_of("jb") == 0 && to_number(frame.substr(1)));
  if (is_frame ? latitude != "dec_" + frame : longitude != "l_galactic" || latitude != "b_galactic")
    return {};
  CatalogueLayout layout = {.columns = {{"name", {columns[0].name}},
                                        {"ra", {columns[1].name, "deg", true}},
                                        {"dec", {columns[2].name, "deg", true}}},
                            .is_known = true};
  add_present("ref_freq=frequency[Hz],spectral_index=spectral_index", table, layout);
  for (const CatalogueColumn& column : columns) {
    const std::string name = lower_case(column.name);
    if (!name.starts_with("flux") || contains(name, "error")) continue;
    if (name.ends_with("mjy") || name.ends_with("ujy")) return {};
    layout.columns["flux"] = {column.name, "Jy", true};
    layout.frequency = frequency_in_name(column.name);
    layout.listed.emplace_back(layout.frequency.value_or(NAN), column.name);
  }
  layout.listed.size() > 1 ? layout.frequency.reset() : layout.listed.clear();
  return layout;
}

std::optional<CatalogueLayout> known_layout(const Catalogue& table) {
  for (const auto& [marks, columns, frequency, shapes_on_sky, convolved] : known_catalogues) {
    if (!std::ranges::all_of(split_words(marks),
                             [&](std::string_view it) { return table.find(it).has_value(); }))
      continue;
    CatalogueLayout layout = {
        .is_known = true, .shapes_on_sky = shapes_on_sky, .convolved = convolved};
    if (frequency != 0) layout.frequency = frequency;
    add_present(columns, table, layout);
    return layout;
  }
  return pyradiosky_layout(table);
}

/// They have the text table's default units too.
CatalogueLayout own_names_layout(const Catalogue& table, const ChosenColumns& given) {
  CatalogueLayout layout;
  add_present("ra=GLON[deg],dec=GLAT[deg]", table, layout);
  for (const CatalogueColumn& column : table.columns) {
    const auto meaning = meaning_of(column.name);
    const auto is_taken = [&](const auto& it) {
      return lower_case(it.second.name) == lower_case(column.name) &&
             it.first != to_string(meaning->quantity);
    };
    if (!meaning || std::ranges::any_of(given, is_taken)) continue;
    // In another program's table, a Q or a u may be a quality or a magnitude.
    const bool states_no_unit = meaning->unit.empty() && column.unit.empty();
    if (given.contains("flux") && states_no_unit &&
        is_one_of(to_string(meaning->quantity), {"q", "u", "v"}))
      continue;
    const std::vector<Unit> units = usual_units(dimension_of(meaning->quantity));
    const std::string_view unit = !meaning->unit.empty() ? meaning->unit
                                  : units.empty()        ? ""
                                                         : units.front().name;
    layout.columns[std::string(to_string(meaning->quantity))] = {column.name, std::string(unit),
                                                                 true};
  }
  return layout;
}

}  // namespace

ChosenColumns parse_columns(std::string_view text) {
  ChosenColumns chosen;
  for (const std::string_view part : split_words(text, ",")) {
    const auto [key, column] = choice_in(part);
    const auto quantity = quantity_of(key);
    if (!quantity || contains(key, "[")) {
      fail(ErrorKind::usage,
           "--columns has {} before an equals sign; the columns that skymodel knows are {}",
           quote(key), quantity_names());
    }
    if (!chosen.emplace(to_string(*quantity), column).second)
      fail(ErrorKind::usage, "--columns gives {} twice", to_string(*quantity));
  }
  return chosen;
}

CatalogueLayout layout_of(const Catalogue& table, const ChosenColumns& given) {
  const auto known = CatalogueLayout{given}.is_complete() ? std::nullopt : known_layout(table);
  CatalogueLayout layout = own_names_layout(table, given);
  if (known && (!layout.is_complete() || !given.empty())) layout = *known;
  for (const auto& [quantity, column] : given) {
    const auto former = layout.columns.extract(quantity);
    const auto is_column = [&, place = table.find(column.name)](const auto& node) {
      return node && table.find(node.mapped().name) == place;
    };
    const bool is_same = is_column(former);
    if (quantity == "flux") {
      layout.listed.clear();
      // Another column may be at another frequency.
      if (!is_column(layout.columns.extract("spare_flux")) && !is_same) layout.frequency.reset();
    }
    if (!table.find(column.name)) continue;
    layout.columns[quantity] = is_same && column.unit.empty() ? former.mapped() : column;
  }
  return layout;
}

}  // namespace skymodel::io
