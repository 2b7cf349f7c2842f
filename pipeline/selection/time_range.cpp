#include "pipeline/selection/time_range.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/telescope/astrometry.hpp"
#include "io/text/parse.hpp"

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

  if (date.size() == 3 && clock.size() == 3 && date[0] >= 1000 && date[2] == std::floor(date[2])) {
    const auto whole = [](double number) { return static_cast<int>(number); };
    // To the millisecond, so that the history holds the very range that was used.
    const auto time = modified_julian_date({whole(date[0]), whole(date[1]), whole(date[2]),
                                            whole(clock[0]), whole(clock[1]), clock[2]});
    if (time) return *time;
  }
  fail(ErrorKind::usage,
       "{} is not a time; give one in UTC, as 2024-01-02, 2024-01-02T03:04 or "
       "2024-01-02T03:04:05.6",
       quote(given));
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
  const std::optional<CalendarTime> it = calendar_time(time);
  if (!it) return fmt::format("MJD {}", time);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:06.3f}", it->year, it->month, it->day,
                     it->hour, it->minute, it->second);
}

std::string to_string(const TimeRange& range) {
  const auto text_of = [](double time) { return std::isfinite(time) ? iso_time(time) : ""; };
  return text_of(range.start) + "," + text_of(range.end);
}

}  // namespace skymodel::io
