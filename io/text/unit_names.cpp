#include "io/text/unit_names.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr auto usual_spellings = std::to_array<Unit>({
    {"Jy", Dimension::flux, 1},
    {"mJy", Dimension::flux, 1e-3},
    {"uJy", Dimension::flux, 1e-6},
    {"µJy", Dimension::flux, 1e-6},
    {"deg", Dimension::angle, degree},
    {"degree", Dimension::angle, degree},
    {"degrees", Dimension::angle, degree},
    {"arcmin", Dimension::angle, arcminute},
    {"arcsec", Dimension::angle, arcsecond},
    {"mas", Dimension::angle, milliarcsecond},
    {"uas", Dimension::angle, milliarcsecond / 1000},
    {"rad", Dimension::angle, 1},
    {"h", Dimension::angle, hour},
    {"hours", Dimension::angle, hour},
    {"Hz", Dimension::frequency, 1},
    {"kHz", Dimension::frequency, 1e3},
    {"MHz", Dimension::frequency, 1e6},
    {"GHz", Dimension::frequency, 1e9},
});

/// People's and astropy's. Each may also end in an s.
constexpr auto other_spellings = std::to_array<Unit>({
    {"kJy", Dimension::flux, 1e3},
    {"jansky", Dimension::flux, 1},
    {"millijansky", Dimension::flux, 1e-3},
    {"microjansky", Dimension::flux, 1e-6},
    {"microJy", Dimension::flux, 1e-6},
    {"\u03BCJy", Dimension::flux, 1e-6},
    {"nJy", Dimension::flux, 1e-9},
    {"radian", Dimension::angle, 1},
    {"hourangle", Dimension::angle, hour},
    {"arcminute", Dimension::angle, arcminute},
    {"arcsecond", Dimension::angle, arcsecond},
    {"arcsec", Dimension::angle, arcsecond},
    {"asec", Dimension::angle, arcsecond},
    {"marcsec", Dimension::angle, milliarcsecond},
    {"milliarcsec", Dimension::angle, milliarcsecond},
    {"milliarcsecond", Dimension::angle, milliarcsecond},
    {"uarcsec", Dimension::angle, milliarcsecond / 1000},
    {"microarcsec", Dimension::angle, milliarcsecond / 1000},
    {"microarcsecond", Dimension::angle, milliarcsecond / 1000},
    {"µas", Dimension::angle, milliarcsecond / 1000},
    {"\u03BCas", Dimension::angle, milliarcsecond / 1000},
});

std::string_view without_brackets(std::string_view text) {
  return enclosed_by("[]", text).value_or(enclosed_by("()", text).value_or(text));
}

std::optional<Unit> unit_among(std::span<const Unit> units, std::string_view word) {
  // Letter case is free, except where it is plainly meant to tell mega from milli.
  if (word == "MJy" || word == "mHz") return {};
  const auto found = std::ranges::find(units, lower_case(word),
                                       [](const Unit& unit) { return lower_case(unit.name); });
  return found == units.end() ? std::nullopt : std::optional(*found);
}

std::optional<Unit> unit_spelt(std::string_view word) {
  if (const auto unit = unit_among(usual_spellings, word)) return unit;
  if (const auto unit = unit_among(other_spellings, word)) return unit;
  if (!word.ends_with('s')) return {};
  return unit_among(other_spellings, word.substr(0, word.size() - 1));
}

/// Whether the number after `start`, which begins `comment`, is a factor of `unit` and no amount.
bool introduces_unit(std::string_view comment, std::string_view start, const Unit& unit) {
  const auto words = split_words(start, " \t:=([");
  const std::string last = words.empty() ? "" : lower_case(words.back());
  if (last == "in" && unit.dimension == Dimension::flux) return true;
  return contains(lower_case(comment), "unit") &&
         is_one_of(last, {"unit", "units", "in", "of", "is", "are"});
}

}  // namespace

std::optional<Unit> to_unit(std::string_view text) {
  const std::vector<std::string_view> words = split_words(without_brackets(text));
  if (words.empty() || words.size() > 2) return {};
  const double factor = words.size() == 2 ? to_number(words[0]).value_or(0) : 1;
  auto unit = unit_spelt(words.back());
  if (!unit || factor <= 0) return {};
  unit->scale *= factor;
  return unit;
}

bool is_usual_unit(std::string_view word) {
  return unit_among(usual_spellings, without_brackets(word)).has_value();
}

std::vector<Unit> usual_units(Dimension dimension) {
  std::vector units(usual_spellings.begin(), usual_spellings.end());
  std::erase_if(units, [=](const Unit& unit) { return unit.dimension != dimension; });
  return units;
}

std::vector<Unit> units_named_in(std::string_view comment) {
  std::vector<Unit> units;
  for (const std::string_view word : split_words(comment, " \t,;:.=/|_#!()[]{}<>'\"0123456789")) {
    const std::string_view before = trim({comment.begin(), word.begin()});
    auto unit = unit_spelt(word);
    if (unit && !before.empty() && is_digit(before.back())) {
      const std::string_view factor = before.substr(before.find_last_of(" \t:=([") + 1);
      if (!introduces_unit(comment, {comment.begin(), factor.begin()}, *unit)) continue;
      unit->name = {factor.begin(), word.end()};
      unit->scale *= to_number(factor).value_or(NAN);
    }
    if (unit) units.push_back(*unit);
  }
  return units;
}

}  // namespace skymodel::io
