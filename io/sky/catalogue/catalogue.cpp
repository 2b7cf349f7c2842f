#include "io/sky/catalogue/catalogue.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

Cell Cell::from_text(std::string_view text, bool as_text) {
  if (as_text) return {.text = text};
  if (const auto value = to_value(text)) return {*value};
  if (is_one_of(lower_case(text), {"-", "--", "---", "null", "none", "na", "n/a"})) return {};
  return {.text = text};
}

std::optional<std::size_t> Catalogue::find(std::string_view name) const {
  if (name.empty()) return {};
  auto found = std::ranges::find(columns, name, &CatalogueColumn::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, lower_case(name),
                              [](const CatalogueColumn& it) { return lower_case(it.name); });
  }
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

std::string TextField::operator()(CatalogueRow row) const {
  if (!place) return {};
  const auto& [number, text] = row[*place];
  return std::isnan(number) ? std::string(text) : fmt::format("{}", number);
}

double NumberField::operator()(CatalogueRow row) const {
  if (!place) return NAN;
  const auto& [number, text] = row[*place];
  return scale * (text.empty() ? number : parse_value(text, quote(name)));
}

PickedField RowPicker::pick(std::string_view name, bool as_text) {
  const auto index = table_.find(name);
  if (!index) return {};
  wanted_.push_back({*index, as_text});
  return {wanted_.size() - 1, std::string(name)};
}

}  // namespace skymodel::io
