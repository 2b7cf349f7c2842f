#include "io/text/parse.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"

namespace skymodel::io {
namespace {

using Notation = Sexagesimal::Notation;

/// What follows each part of a sexagesimal angle. The last mark may be left out.
struct Marks {
  Notation notation;
  std::string_view whole, minutes, seconds;
};

constexpr std::array<Marks, 8> notations{{
    {Notation::plain, ":", ":", ""},
    {Notation::plain, " ", " ", ""},
    {Notation::dotted, ".", ".", ""},
    {Notation::hours, "h", "m", "s"},
    {Notation::degrees, "d", "m", "s"},
    {Notation::degrees, "°", "'", "\""},
    {Notation::degrees, "°", "′", "″"},
    {Notation::degrees, "°", "’", "”"},
}};

/// Takes a whole number, and the mark that must follow it, off the front of `text`.
std::optional<unsigned> take_part(std::string_view& text, std::string_view mark) {
  unsigned part = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), part);
  text.remove_prefix(end - text.data());
  if (error != std::errc{} || !text.starts_with(mark)) return {};
  text = trim(text.substr(mark.size()));
  return part;
}

std::optional<double> to_magnitude(std::string_view text, const Marks& marks) {
  const auto whole = take_part(text, marks.whole);
  if (!whole) return {};
  const auto minutes = take_part(text, marks.minutes);
  if (!minutes || *minutes >= 60) return {};
  if (text.ends_with(marks.seconds)) text.remove_suffix(marks.seconds.size());
  const auto seconds = to_number(text);
  // Careless rounding writes 59.9996 seconds as 60.000.
  if (!seconds || !is_digit(text.front()) || *seconds > 60) return {};
  return *whole + *minutes / 60.0 + *seconds / 3600;
}

[[noreturn]] void refuse_number(std::string_view text, std::string_view what) {
  fail(ErrorKind::input, "{} is {}; it must be a finite number, such as -1.5 or 2e-3{}", what,
       quote(text), contains(text, ",") ? ", with no decimal comma or grouping of thousands" : "");
}

std::optional<double> to_plain_value(std::string_view text) {
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error != std::errc{} || end != last) return {};
  return value;
}

/// An exponent needs a point before it or a sign in it, since 15d30 is an angle.
std::optional<double> to_fortran_value(std::string_view text) {
  const std::size_t mark = text.find_first_of("Dd");
  if (mark == std::string_view::npos) return {};
  if (!contains(text, ".") && !has_sign(text.substr(mark + 1))) return {};
  std::string plain(text);
  plain[mark] = 'e';
  return to_plain_value(plain);
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  const auto separates = [&](char c) { return std::ranges::count(separators, c) != 0; };
  auto start = std::ranges::find_if_not(text, separates);
  while (start != text.end()) {
    const auto end = std::find_if(start, text.end(), separates);
    words.emplace_back(start, end);
    start = std::find_if_not(end, text.end(), separates);
  }
  return words;
}

std::optional<double> to_value(std::string_view text) {
  if (const auto value = to_plain_value(text)) return value;
  const bool negative = take_sign(text) < 0;
  if (has_sign(text)) return {};
  auto size = to_plain_value(text);
  if (!size) size = to_fortran_value(text);
  return size && negative ? -*size : size;
}

std::optional<double> to_number(std::string_view text) {
  const auto value = to_value(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

double parse_value(std::string_view text, std::string_view what) {
  if (const auto value = to_value(text)) return *value;
  refuse_number(text, what);
}

double parse_number(std::string_view text, std::string_view what) {
  if (const auto number = to_number(text)) return *number;
  refuse_number(text, what);
}

std::optional<Sexagesimal> to_sexagesimal(std::string_view text) {
  // The sign is taken from the text, since -00:30:00 has none in its first number.
  const double sign = take_sign(text) < 0 ? -1 : 1;
  for (const Marks& marks : notations) {
    if (const auto magnitude = to_magnitude(text, marks)) {
      return Sexagesimal{sign * *magnitude, marks.notation};
    }
  }
  return {};
}

}  // namespace skymodel::io
