#include "cli/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/polarisation.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"
#include "pipeline/selection/fields.hpp"

namespace skymodel::cli {
namespace {

[[noreturn]] void reject(std::string_view text, std::string_view expected) {
  fail(ErrorKind::usage, "{} is not {}", quote(text), expected);
}

/// A number, then perhaps one of k, m, g and t as a power of `base`, then perhaps a unit.
std::optional<double> scaled_number(std::string_view text, double base,
                                    std::initializer_list<std::string_view> units) {
  const std::string lower = lower_case(text);
  std::string_view rest = lower;
  const auto* const unit =
      std::ranges::find_if(units, [&](std::string_view each) { return rest.ends_with(each); });
  if (unit != units.end()) rest.remove_suffix(unit->size());
  const std::size_t prefix =
      rest.empty() ? std::string::npos : std::string("kmgt").find(rest.back());
  if (prefix != std::string::npos) rest.remove_suffix(1);
  const auto number = io::to_number(io::trim(rest));
  if (!number || prefix == std::string::npos) return number;
  return *number * std::pow(base, prefix + 1);
}

}  // namespace

double parse_real(std::string_view text) {
  const auto number = io::to_number(text);
  if (!number) reject(text, "a finite number");
  return *number;
}

int parse_count(std::string_view text, int least) {
  constexpr int most = std::numeric_limits<int>::max();
  const double number = io::to_number(text).value_or(-1);
  if (number < least || number > most || number != std::floor(number)) {
    reject(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<int>(number);
}

std::string parse_name(std::string_view text) {
  if (text.empty()) fail(ErrorKind::usage, "the value is empty");
  return std::string(text);
}

std::vector<int> parse_ids(std::string_view text) {
  constexpr std::string_view expected =
      "a list of whole numbers, such as 0,2,3, or of ranges such as 1-4";
  std::vector<int> ids;
  for (const std::string_view word : io::split_words(text, ", ")) {
    if (const auto range = io::to_id_range(word)) {
      constexpr std::int64_t most = 1 << 16;
      if (std::int64_t{range->last} - range->first >= most)
        reject(word, "a range of at most 65536 ids");
      for (std::int64_t id = range->first; id <= range->last; ++id)
        ids.push_back(static_cast<int>(id));
      continue;
    }
    const double id = io::to_number(word).value_or(0.5);
    if (id != std::floor(id) || std::abs(id) > std::numeric_limits<int>::max()) {
      reject(text, expected);
    }
    ids.push_back(static_cast<int>(id));
  }
  if (ids.empty()) reject(text, expected);
  return ids;
}

std::size_t parse_bytes(std::string_view text) {
  const double bytes = scaled_number(text, 1024, {"ib", "b"}).value_or(0);
  if (bytes < 0x1p10 || bytes > 0x1p60) reject(text, "a size from 1K up, such as 64M or 1.5G");
  return static_cast<std::size_t>(bytes);
}

double parse_frequency(std::string_view text) {
  const auto frequency = scaled_number(text, 1000, {"hz"});
  if (!frequency) reject(text, "a frequency, such as 1.4e9 or 1.4GHz");
  return *frequency;
}

double parse_pixel_size(std::string_view text) {
  const std::optional<double> size = io::to_angular_size(text);
  if (size && *size >= 1e-15 && *size <= 1 && !io::to_number(text)) return *size;
  fail(ErrorKind::usage,
       "{} is not a pixel's size with its unit, such as 2arcsec, 0.1mas or 0.5deg", quote(text));
}

double parse_length(std::string_view text) {
  if (io::to_number(text) == 0.0) return 0;
  const auto metres =
      io::to_scaled(text, {{"um", 1e-6}, {"mm", 1e-3}, {"cm", 1e-2}, {"km", 1e3}, {"m", 1}});
  if (!metres) reject(text, "a length with its unit, such as 0.5mm or 100m");
  return *metres;
}

double parse_speed(std::string_view text) {
  const auto speed = io::to_scaled(text, {{"m/s", 1}, {"km/h", 1 / 3.6}, {"", 1}});
  if (!speed) reject(text, "a speed, such as 10, 10m/s or 36km/h");
  return *speed;
}

double parse_angle(std::string_view text) {
  const auto angle = io::to_angular_size(text);
  if (!angle) reject(text, "an angle, such as 45 or 45deg");
  return *angle;
}

std::array<int, 3> parse_sides(std::string_view text) {
  const auto words = io::split_words(text, "xX, ");
  if (words.size() != 3) reject(text, "three numbers of cells, such as 128x128x16");
  return {parse_count(words[0]), parse_count(words[1]), parse_count(words[2])};
}

Direction parse_direction(std::string_view text) {
  if (const auto parts = io::split_words(text, ","); parts.size() == 2) {
    if (const auto direction = io::to_direction(parts[0], parts[1])) return *direction;
  }
  reject(text, "a direction, such as 202.78,30.51 in degrees or 13:31:08.3,+30:30:33");
}

Direction parse_framed_direction(std::string_view text) {
  if (std::ranges::count(text, ',') != 2) return parse_direction(text);
  const std::size_t comma = text.rfind(',');
  const auto frame = io::to_frame(text.substr(comma + 1));
  if (!frame) reject(text, "RA,DEC or RA,DEC,B1950");
  Direction direction = parse_direction(text.substr(0, comma));
  direction.frame = *frame;
  return direction;
}

std::vector<Correlation> parse_correlations(std::string_view text) {
  std::vector<Correlation> list;
  const auto words = io::split_words(text, ", ");
  for (const std::string_view word : words) {
    for (int index = 0; index <= static_cast<int>(Correlation::yx); ++index) {
      const auto correlation = static_cast<Correlation>(index);
      if (lower_case(to_string(correlation)) == lower_case(word) &&
          std::ranges::count(list, correlation) == 0) {
        list.push_back(correlation);
      }
    }
  }
  if (list.empty() || list.size() != words.size()) {
    reject(text, "a list of different products out of i, q, u, v, rr, ll, rl, lr, xx, yy, xy, yx");
  }
  return list;
}

std::string parse_choice(std::string_view text, const std::vector<std::string>& choices) {
  std::string choice = lower_case(text);
  if (std::ranges::count(choices, choice) == 0) {
    reject(text, fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  return choice;
}

std::string join_choices(const std::vector<std::string>& choices) {
  return fmt::format("{}", fmt::join(choices, "|"));
}

}  // namespace skymodel::cli
