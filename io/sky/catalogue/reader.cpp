// A catalogue's rows as components, once it is known which columns are which.

#include <algorithm>
#include <complex>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/catalogue/columns.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/frames.hpp"
#include "io/sky/readers.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// What is left of a Gaussian without another. An axis that would be imaginary is zero.
Shape deconvolved(const Shape& seen, const Shape& spread) {
  const auto mean = [](const Shape& it) { return (it.major * it.major + it.minor * it.minor) / 2; };
  const auto stretch = [](const Shape& it) {
    return (it.major * it.major - it.minor * it.minor) / 2 *
           std::exp(std::complex(0.0, 2 * it.position_angle));
  };
  const double variance = mean(seen) - mean(spread);
  const std::complex<double> left = stretch(seen) - stretch(spread);
  const auto axis = [&](double square) {
    return square < 1e-12 * mean(seen) ? 0 : std::sqrt(square);
  };
  return gaussian_or_point(axis(variance + std::abs(left)), axis(variance - std::abs(left)),
                           std::arg(left) / 2);
}

std::string list_of_columns(const Catalogue& table) {
  constexpr std::size_t most_shown = 40;
  std::vector<std::string> names;
  for (const CatalogueColumn& column :
       std::span(table.columns).first(std::min(most_shown, table.columns.size())))
    names.push_back(quote(column.name));
  return fmt::format("Its columns are {}{}", fmt::join(names, ", "),
                     table.columns.size() > most_shown ? " and more" : "");
}

void require_whole_layout(const Catalogue& table, const CatalogueLayout& layout,
                          const ChosenColumns& given) {
  for (const auto& [quantity, column] : given) {
    if (column.name.empty() || table.find(column.name)) continue;
    fail(ErrorKind::input, "it has no column {}, which --columns gives for {}. {}",
         quote(column.name), quantity, list_of_columns(table));
  }
  if (!layout.is_complete()) {
    fail(ErrorKind::input,
         "skymodel cannot tell which columns hold its {}; give --columns "
         "ra=NAME,dec=NAME,flux=NAME. {}",
         layout.columns.contains("flux") ? "positions" : "fluxes", list_of_columns(table));
  }
  const auto count = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count_if(names,
                                 [&](std::string_view it) { return layout.columns.contains(it); });
  };
  if (count({"ra", "deltax"}) == 2)
    fail(ErrorKind::input,
         "it has both offsets and absolute positions; leave one kind out, as with --columns "
         "deltax=,deltay=");
  if (count({"major", "minor", "posangle"}) % 3 != 0) {
    fail(ErrorKind::input,
         "a Gaussian needs all of major, minor and posangle; give the rest with --columns. {}",
         list_of_columns(table));
  }
  if (layout.convolved && count({"major"}) == 1 &&
      count({"psf_major", "psf_minor", "psf_posangle"}) < 3) {
    fail(ErrorKind::input,
         "its sizes still hold the point spread function, which it does not give; take its sources "
         "as points with --columns major=,minor=,posangle=");
  }
}

/// What the column's name shows, or else its header, or else `option`.
SkyFrame frame_of_column(const CatalogueColumn& column, std::string_view option) {
  const std::string name = lower_case(column.name);
  if (contains(name, "glon") || is_one_of(name, {"l", "lii", "gal_l", "l_galactic"}))
    return SkyFrame::galactic;
  if (name.starts_with("elon") || name.starts_with("ecl")) {
    fail(ErrorKind::unsupported, "the column {} is ecliptic; use equatorial or Galactic positions",
         quote(column.name));
  }
  if (contains(name, "1950") || name.ends_with("fk4")) return SkyFrame::b1950;
  if (contains(name, "2000")) return SkyFrame::j2000;
  const bool names_an_equinox = name.starts_with("ra_j") || name.starts_with("ra_b");
  const auto equinox = names_an_equinox ? to_number(name.substr(4)) : column.equinox;
  const bool is_stated = !column.frame.empty() || equinox;
  const SkyFrame frame = is_stated ? to_sky_frame(column.frame, equinox) : to_sky_frame(option);
  // The header may be for other columns, and the option for a map that is given beside this table.
  return frame == SkyFrame::galactic && name.starts_with("ra") ? SkyFrame::j2000 : frame;
}

class CatalogueReader {
 public:
  CatalogueReader(const Catalogue& table, const CatalogueLayout& layout,
                  const ModelOptions& options)
      : table_(table), layout_(layout), options_(options), picker_(table) {
    using enum Dimension;
    model_.warnings = table.warnings;
    model_.stated_frequency = table.frequency    ? table.frequency
                              : layout.frequency ? layout.frequency
                                                 : options.ref_freq;
    fluxes_ = {field("flux", flux), field("q", flux), field("u", flux), field("v", flux)};
    spare_flux_ = field("spare_flux", flux);
    for (const auto& [hertz, name] : layout.listed)
      listed_.emplace_back(hertz, picker_.number(name, scale_of("flux", {name, "Jy", true}, flux)));
    index_ = field("spectral_index", none);
    curvature_ = field("curvature", none);
    frequency_ = field("ref_freq", frequency);
    axes_ = {field("major", angle), field("minor", angle), field("posangle", angle)};
    spread_ = {field("psf_major", angle), field("psf_minor", angle), field("psf_posangle", angle)};
    if (layout.columns.contains("name")) name_ = picker_.text(layout.columns.at("name").name);
    if (layout.columns.contains("ra")) {
      frame_ = frame_of_column(column_of(layout.columns.at("ra")),
                               layout.is_known ? "" : options.map_frame);
      note_frame(model_, *frame_);
    }
    position_ = {field(frame_ ? "ra" : "deltax", angle), field(frame_ ? "dec" : "deltay", angle)};
    if (!frame_) return;
    const ChosenColumn& ra = layout.columns.at("ra");
    ra_unit_ = ra.unit.empty() || ra.unit_is_default ? column_of(ra).unit : ra.unit;
  }

  ModelFile read() && {
    reserve_rows(model_, table_.rows);
    picker_.read([this](CatalogueRow row) { add_component(model_, component_in(row), options_); });
    warn_of_total_row(model_);
    return std::move(model_);
  }

 private:
  const CatalogueColumn& column_of(const ChosenColumn& chosen) const {
    return table_.columns[table_.find(chosen.name).value()];
  }

  /// NaN for a coordinate that states none, since sexagesimal ones need none.
  double scale_of(std::string_view quantity, const ChosenColumn& chosen, Dimension dimension) {
    if (dimension == Dimension::none) return 1;
    const std::string& stated = column_of(chosen).unit;
    std::string_view text =
        chosen.unit.empty() || (chosen.unit_is_default && !stated.empty()) ? stated : chosen.unit;
    if (dimension == Dimension::flux && contains(lower_case(text), "beam")) {
      text = text.substr(0, text.find_first_of(" /."));
      model_.warnings.push_back(warning(
          "assumed-unit", "its column {} is per beam, and is taken as the integrated flux in {}",
          quote(chosen.name), quote(text)));
    }
    const auto unit = to_unit(text);
    if (unit && unit->dimension == dimension) return unit->scale;
    if (is_one_of(quantity, {"ra", "dec"}) &&
        (text.empty() || contains(text, ":") || is_one_of(text, {"hms", "dms"})))
      return NAN;
    refuse_unit(quantity, chosen.name, text, dimension);
  }

  [[noreturn]] static void refuse_unit(std::string_view quantity, const std::string& name,
                                       std::string_view unit, Dimension dimension) {
    fail(ErrorKind::input, "the column {} {}; give the right one with --columns {}", quote(name),
         unit.empty() ? "states no unit" : fmt::format("cannot be in {}", quote(unit)),
         quote(fmt::format("{}={}[{}]", quantity, name, usual_units(dimension).front().name)));
  }

  NumberField field(std::string_view quantity, Dimension dimension) {
    const auto found = layout_.columns.find(quantity);
    if (found == layout_.columns.end()) return {};
    return picker_.number(found->second.name, scale_of(quantity, found->second, dimension));
  }

  static bool states_no_unit(std::string_view text) {
    using enum Sexagesimal::Notation;
    const auto angle = to_sexagesimal(text);
    return angle && (angle->notation == plain || angle->notation == dotted);
  }

  double coordinate(Quantity quantity, const NumberField& field, CatalogueRow row) const {
    const std::string_view text = row[field.place.value()].text;
    if (frame_ && !text.empty()) {
      const bool is_ra = quantity == Quantity::ra && frame_ != SkyFrame::galactic;
      if (is_ra && field.scale == degree && !ra_unit_.empty() && states_no_unit(text)) {
        fail(ErrorKind::input,
             "ra is {}, which may be in hours, but its column is in degrees; give --columns {}, or "
             "[dms] for degrees",
             quote(text), quote(fmt::format("ra={}[hms]", field.name)));
      }
      const bool in_hours = is_ra && !is_one_of(ra_unit_, {"dms", "d:m:s"});
      return sexagesimal_angle(text, in_hours ? Quantity::ra : Quantity::dec, {});
    }
    if (std::isnan(field.scale) && !std::isnan(row[*field.place].number))
      refuse_unit(to_string(quantity), field.name, "", Dimension::angle);
    return field(row);
  }

  void set_spectrum(Component& component, CatalogueRow row) const {
    if (!listed_.empty()) {
      FluxList list = {.interpolation = Interpolation::none};
      for (const auto& [hertz, flux] : listed_) {
        list.frequencies.push_back(hertz);
        list.fluxes.push_back({flux(row)});
      }
      return set_listed_fluxes(component, std::move(list));
    }
    const auto or_zero = [](double value) { return std::isnan(value) ? 0 : value; };
    const double flux = fluxes_[0](row);
    component.flux = {std::isnan(flux) ? spare_flux_(row) : flux, or_zero(fluxes_[1](row)),
                      or_zero(fluxes_[2](row)), or_zero(fluxes_[3](row))};
    std::vector<double> terms;
    if (index_) terms = {index_(row)};
    if (index_ && curvature_) terms.push_back(or_zero(curvature_(row)));
    const double frequency = or_zero(frequency_(row));
    component.spectrum = logarithmic_spectrum(
        std::move(terms), frequency != 0 ? frequency : model_.stated_frequency.value_or(0),
        options_);
  }

  Component component_in(CatalogueRow row) const {
    Component component = {.shape = gaussian_or_point(axes_[0](row), axes_[1](row), axes_[2](row)),
                           .name = name_(row)};
    Shape& shape = component.shape;
    if (layout_.convolved && shape.kind != ShapeKind::point) {
      const Shape spread = {ShapeKind::gaussian, spread_[0](row), spread_[1](row), spread_[2](row)};
      shape = std::isnan(spread.major + spread.minor + spread.position_angle)
                  ? spread
                  : deconvolved(shape, spread);
    }
    shape.absolute = layout_.shapes_on_sky && shape.kind != ShapeKind::point;
    set_spectrum(component, row);
    const double east = coordinate(Quantity::ra, position_[0], row);
    const double north = coordinate(Quantity::dec, position_[1], row);
    component.position = {east, north};
    if (frame_) set_position(component, east, north, *frame_);
    return component;
  }

  const Catalogue& table_;
  const CatalogueLayout& layout_;
  const ModelOptions& options_;
  RowPicker picker_;
  ModelFile model_;
  std::optional<SkyFrame> frame_;  ///< Empty for offsets.
  std::string ra_unit_;            ///< If the file or the user states one.
  TextField name_;
  std::array<NumberField, 2> position_;
  std::array<NumberField, 4> fluxes_;
  NumberField spare_flux_, index_, curvature_, frequency_;
  std::vector<std::pair<double, NumberField>> listed_;
  std::array<NumberField, 3> axes_, spread_;
};

/// The best header: one that has all that is needed, or else one that has a column that was named.
std::optional<Catalogue> text_catalogue_in(const std::filesystem::path& path,
                                           std::span<const std::string> head,
                                           const ChosenColumns& given) {
  // Most files are none, and their lines need not be looked at closely.
  const auto may_be_header = [](const std::string& line) {
    const std::string lower = lower_case(line);
    return contains(lower, "flux") || contains(lower, "fint") || contains(lower, "s_200") ||
           contains(lower, "glon");
  };
  if (given.empty() && std::ranges::none_of(head, may_be_header)) return {};
  const auto has_any_given = [&](const Catalogue& table) {
    return std::ranges::any_of(
        given, [&](const auto& it) { return table.find(it.second.name).has_value(); });
  };
  const auto is_whole = [&](const Catalogue& table) {
    const CatalogueLayout layout = layout_of(table, given);
    const bool is_galactic = table.find("GLON") && !table.find("ra") && !table.find("deltax");
    return layout.is_complete() && (layout.is_known || is_galactic || has_any_given(table));
  };
  auto table = open_text_catalogue(path, head, is_whole);
  return table || given.empty() ? table : open_text_catalogue(path, head, has_any_given);
}

Catalogue open_catalogue(const ModelRequest& request, const ChosenColumns& given) {
  const FileHead head = head_of(request.path, request.options);
  if (head.kind == FileKind::fits) {
    if (auto table = open_fits_catalogue(std::make_shared<FitsFile>(request.path)))
      return *std::move(table);
    fail(ErrorKind::input, "this FITS file has no table; check the model format");
  }
  if (is_votable(head)) return open_votable(request.path);
  const std::vector<std::string> lines = read_first_lines(request.path);
  if (auto table = text_catalogue_in(request.path, lines, given)) return *std::move(table);
  if (auto table = open_text_catalogue(request.path, lines, [&](const Catalogue& it) {
        return layout_of(it, given).is_complete();
      }))
    return *std::move(table);
  fail(ErrorKind::input,
       "no line of its first {} names the columns that are needed; check them against --columns",
       head_lines);
}

}  // namespace

bool has_catalogue_header(const FileHead& head) {
  const ChosenColumns given = parse_columns(head.options.columns);
  // A table may have kept, as a comment, the header of the catalogue that it was made from.
  return text_catalogue_in(head.path, head.lines, given) &&
         !(given.empty() && has_table_header(head) && is_readable_by(read_table, head));
}

/// A table that follows an image only describes it.
bool has_table_alone(const FileHead& head) {
  FitsFile& fits = *head.fits;
  for (int hdu = 1; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    if (fits.image_shape().size() >= 2 ||
        is_one_of(fits.text("EXTNAME").value_or(""), {"AIPS UV", "UV_DATA"}))
      return false;
  }
  return open_fits_catalogue(head.fits).has_value();
}

ModelFile read_catalogue(const ModelRequest& request) {
  const ChosenColumns given = parse_columns(request.options.columns);
  const Catalogue table = open_catalogue(request, given);
  const CatalogueLayout layout = layout_of(table, given);
  require_whole_layout(table, layout, given);
  return CatalogueReader(table, layout, request.options).read();
}

}  // namespace skymodel::io
