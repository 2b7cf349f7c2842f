#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Words, numbers and angles, for every text format. Nothing here depends on the locale.

namespace skymodel::io {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Takes any sign off the front of `text`, and returns it as +1 or -1, or 0 if there is none. Web
/// pages and word processors write a minus as U+2212 or as an en dash.
constexpr int take_sign(std::string_view& text) {
  if (text.empty() || is_digit(text.front())) return 0;
  for (const std::string_view sign : {"-", "+", "\u2212", "\u2013"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return sign == "+" ? 1 : -1;
  }
  return 0;
}

constexpr bool has_sign(std::string_view text) {
  return take_sign(text) != 0;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

/// What lies between the two characters of `pair`, trimmed, if they start and end the text.
constexpr std::optional<std::string_view> enclosed_by(std::string_view pair,
                                                      std::string_view text) {
  if (text.size() < 2 || text.front() != pair[0] || text.back() != pair[1]) return {};
  return trim(text.substr(1, text.size() - 2));
}

/// The non-empty runs of text between any of the `separators`.
std::vector<std::string_view> split_words(std::string_view text,
                                          std::string_view separators = " \t");

/// Empty unless all of `text` is one finite decimal number. Its exponent may be Fortran's, 1.5D+02.
std::optional<double> to_number(std::string_view text);

/// As to_number(), but throws an Error that starts with `what`.
double parse_number(std::string_view text, std::string_view what);

/// As to_number() and parse_number(), but "nan" and "inf" are values too. They are for the fields
/// of a component, which add_component() refuses or leaves out as a whole.
std::optional<double> to_value(std::string_view text);
double parse_value(std::string_view text, std::string_view what);

struct Sexagesimal {
  enum class Notation {
    plain,    ///< 12:30:45.6 or 12 30 45.6
    dotted,   ///< 12.30.45.6
    hours,    ///< 12h30m45.6s
    degrees,  ///< 12d30m45.6s or 12°30'45.6"
  };

  /// In the unit of the first part. Which that is, for plain and dotted, is up to the format.
  double value = 0;
  Notation notation = Notation::plain;
};

/// Empty unless `text` has all three parts, with its minutes and seconds in range.
std::optional<Sexagesimal> to_sexagesimal(std::string_view text);

}  // namespace skymodel::io
