#include "pipeline/selection/time_range.hpp"

#include <algorithm>
#include <array>

#include <erfa.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"

// Every day has 86400 seconds here, as it has in a Measurement Set.

namespace skymodel::io {
namespace {

/// The numbers between `separator`s. Empty unless each is plain digits, though the third may have a
/// fraction.
std::vector<double> unsigned_numbers(std::string_view text, char separator) {
  std::vector<double> numbers;
  for (std::size_t first = 0; first <= text.size();) {
    const std::string_view word = text.substr(first, text.find(separator, first) - first);
    const std::string_view whole =
        word.substr(0, numbers.size() == 2 ? word.find('.') : word.size());
    const std::optional<double> number = to_number(word);
    if (!number || whole.size() > 4 || !std::ranges::all_of(whole, is_digit)) return {};
    numbers.push_back(*number);
    first += word.size() + 1;
  }
  return numbers;
}

double parse_time(std::string_view given) {
  std::string_view text = given;
  if (text.ends_with('Z') || text.ends_with('z')) text.remove_suffix(1);
  const std::size_t gap = text.find_first_of("Tt ");
  const std::vector<double> date = unsigned_numbers(text.substr(0, gap), '-');
  std::vector<double> clock = gap == std::string_view::npos
                                  ? std::vector<double>(2)
                                  : unsigned_numbers(trim(text.substr(gap + 1)), ':');
  if (clock.size() == 2) clock.push_back(0);

  double epoch = 0;
  double day = 0;
  double fraction = 0;
  if (date.size() != 3 || clock.size() != 3 || date[0] < 1000 || date[2] != std::floor(date[2]) ||
      eraCal2jd(static_cast<int>(date[0]), static_cast<int>(date[1]), static_cast<int>(date[2]),
                &epoch, &day) != 0 ||
      eraTf2d('+', static_cast<int>(clock[0]), static_cast<int>(clock[1]), clock[2], &fraction) !=
          0) {
    fail(ErrorKind::usage,
         "{} is not a time; give one in UTC, as 2024-01-02, 2024-01-02T03:04 or "
         "2024-01-02T03:04:05.6",
         quote(given));
  }
  // To the millisecond, so that the history holds the very range that was used.
  constexpr double milliseconds = 1000 * seconds_in_a_day;
  return day + std::round(fraction * milliseconds) / milliseconds;
}

}  // namespace

TimeRange::TimeRange(std::string_view text) {
  if (text.empty()) return;
  if (std::ranges::count(text, ',') != 1) {
    fail(ErrorKind::usage, "{} must be START,END with one comma; either may be empty", quote(text));
  }
  const std::string_view first = trim(text.substr(0, text.find(',')));
  const std::string_view last = trim(text.substr(text.find(',') + 1));
  if (!first.empty()) start = parse_time(first);
  if (!last.empty()) end = parse_time(last);
  if (start > end) fail(ErrorKind::usage, "{} ends before it starts", quote(text));
}

std::string iso_time(double time) {
  int year = 0;
  int month = 0;
  int day = 0;
  std::array<int, 4> clock = {};
  if (!std::isfinite(time) ||
      eraD2dtf("", 3, modified_julian_epoch, time, &year, &month, &day, clock.data()) < 0) {
    return fmt::format("MJD {}", time);
  }
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", year, month, day, clock[0],
                     clock[1], clock[2], clock[3]);
}

std::string to_string(const TimeRange& range) {
  const auto text_of = [](double time) { return std::isfinite(time) ? iso_time(time) : ""; };
  return text_of(range.start) + "," + text_of(range.end);
}

}  // namespace skymodel::io
