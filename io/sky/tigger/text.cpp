// Tigger's text form: columns that a first line, "#format:", names with their units.

#include "core/base/text.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view default_tigger_format =
    "name ra_h ra_m ra_s dec_d dec_m dec_s i q u v spi rm emaj_s emin_s pa_d freq0 tags...";

std::optional<std::string_view> tigger_format_in(std::string_view line) {
  constexpr std::string_view mark = "format:";
  const std::string_view comment = comment_in(line).value_or("");
  if (!lower_case(comment).starts_with(mark)) return {};
  return comment.substr(mark.size());
}

class TiggerColumns {
 public:
  /// Of two with one name, the later counts.
  explicit TiggerColumns(std::string_view format) {
    for (const std::string_view name : split_words(format)) places_[lower_case(name)] = width_++;
    takes_rest_ = trim(format).ends_with("...");
    if (!has("i") || !(has("ra_h") || has("ra_d") || has("ra_rad")) ||
        !(has("dec_d") || has("dec_rad"))) {
      fail(ErrorKind::input,
           "the format needs i, one of ra_h, ra_d and ra_rad, and dec_d or dec_rad");
    }
    if (has("shapelet_coeffs"))
      fail(ErrorKind::unsupported,
           "Tigger's shapelets are not read; give them in hyperdrive's format");
  }

  Component read(const Line& line, const ModelOptions& options) {
    cells_ = split_words(line.text.substr(0, line.text.find(" #")));
    lengths_.note(cells_.size(), line.has_ending);
    if (cells_.size() > width_ && !takes_rest_) {
      fail(ErrorKind::input, "the row has {} values, but the format has {} columns", cells_.size(),
           width_);
    }
    Component component = {
        .position = {.origin = Direction{coordinate("ra"), coordinate("dec")}},
        .flux = {parse_value(cell("i"), "i"), number("q"), number("u"), number("v")},
        .shape = gaussian_or_point(size("emaj"), size("emin"), size("pa")),
        .name = std::string(cell("name"))};
    if (const std::string_view text = cell("pol_frac"); !text.empty()) {
      const double linear =
          component.flux.i * (text.ends_with('%')
                                  ? parse_value(text.substr(0, text.size() - 1), "pol_frac") / 100
                                  : number("pol_frac"));
      component.flux.q = linear * std::cos(2 * size("pol_pa"));
      component.flux.u = linear * std::sin(2 * size("pol_pa"));
    }
    // A row that stops short of its frequency has the first that was given.
    const double frequency = cell("freq0").empty() ? first_frequency_ : number("freq0");
    if (first_frequency_ == 0) first_frequency_ = frequency;
    std::vector<double> terms;
    if (!cell("spi").empty()) {
      for (const char* name :
           {"spi", "spi2", "spi3", "spi4", "spi5", "spi6", "spi7", "spi8", "spi9"})
        terms.push_back(number(name));
    }
    component.spectrum = logarithmic_spectrum(std::move(terms), frequency, options);
    set_rotation_measure(component, number("rm"), frequency, options);
    return component;
  }

 private:
  bool has(std::string_view name) const { return places_.contains(name); }

  std::string_view cell(std::string_view name) const {
    const auto found = places_.find(name);
    return found != places_.end() && found->second < cells_.size() ? cells_[found->second] : "";
  }

  double number(std::string_view name) const {
    return cell(name).empty() ? 0 : parse_value(cell(name), name);
  }

  /// The column that has this stem and a unit, and that unit.
  std::pair<std::string, double> angle_column(std::string_view stem) const {
    for (const auto& [ending, unit] :
         {Suffix{"_rad", 1}, {"_d", degree}, {"_h", hour}, {"_m", arcminute}, {"_s", arcsecond}}) {
      if (std::string name = std::string(stem).append(ending); has(name)) return {name, unit};
    }
    return {};
  }

  double size(std::string_view stem) const {
    const auto [name, unit] = angle_column(stem);
    return number(name) * unit;
  }

  double coordinate(const std::string& stem) const {
    const auto [name, unit] = angle_column(stem);
    const double leading = parse_value(cell(name), name);
    const double magnitude =
        std::abs(leading) + number(stem + "_m") / 60 + number(stem + "_s") / 3600;
    const bool negative =
        has(stem + "_sign") ? cell(stem + "_sign").starts_with('-') : std::signbit(leading);
    return (negative ? -magnitude : magnitude) * unit;
  }

  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t width_ = 0;
  bool takes_rest_ = false;
  std::vector<std::string_view> cells_;
  double first_frequency_ = 0;
  RowLengths lengths_;
};

}  // namespace

bool has_tigger_format(const FileHead& head) {
  return std::ranges::any_of(head.lines, [](const std::string& line) {
    return contains(lower_case(tigger_format_in(line).value_or("")), "ra_");
  });
}

ModelFile read_tigger_text(const ModelRequest& request) {
  ModelFile model;
  reserve_rows(model, request.path, '#');
  TiggerColumns columns(default_tigger_format);
  read_lines(request.path, [&](const Line& line) {
    if (const auto format = tigger_format_in(line.text)) columns = TiggerColumns(*format);
    if (comment_in(line.text) || is_empty_row(line.text)) return;
    add_component(model, columns.read(line, request.options), request.options);
  });
  return model;
}

}  // namespace skymodel::io
