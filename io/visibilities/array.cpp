#include "io/visibilities/array.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Whether a line is a title or a header. Throws for a header that the rows would not be read by.
bool is_above_rows(std::string_view line) {
  const std::string lower = lower_case(line);
  std::vector<std::string_view> words = split_words(lower, " \t,;\"()[]_");
  const auto is_number = [](std::string_view word) { return to_value(word).has_value(); };
  if (std::ranges::any_of(words, is_number)) return false;
  const auto is_axis = [](std::string_view word) {
    return is_one_of(word, {"east", "north", "up", "e", "n", "u", "x", "y", "z", "lat", "lon",
                            "latitude", "longitude"});
  };
  if (std::ranges::count_if(words, is_axis) < 2) return words.size() != 4;
  std::erase_if(words, [](auto word) { return is_one_of(word, {"m", "metres", "meters"}); });
  const std::string axes = fmt::format("{}", fmt::join(words.begin() + 1, words.end(), " "));
  if (axes == "east north up" || axes == "e n u") return true;
  fail(ErrorKind::input,
       "the header is {}, but a layout's columns are name, east, north and up, in metres",
       quote(line));
}

class ArrayReader {
 public:
  void read_line(const Line& line) {
    is_empty_ = false;
    if (is_empty_row(line.text)) return;
    if (comment_in(line.text) || (names_.empty() && is_above_rows(line.text))) {
      return check_remark(line);
    }
    Separator separator = separator_of(line.text);
    // Tabs that don't give four cells were typed to align the row, like blanks.
    if (separator == Separator::tab && splitter_.split(line.text, separator).size() != 4) {
      separator = Separator::blanks;
    }
    const auto& cells = splitter_.split(line.text, separator);
    separator_ = separator;
    if (cells.size() != 4) {
      fail(ErrorKind::input,
           "there are {} fields; a line is \"site LATITUDE LONGITUDE ALTITUDE\", \"NAME EAST NORTH "
           "UP\", or a comment after #",
           cells.size());
    }
    Vector3 values = {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      values[axis] = parse_number(decimal_.to_point(cells[axis + 1], line.number), "a coordinate");
    }
    if (!names_.insert(lower_case(cells[0])).second) {
      fail(ErrorKind::input, "{} is given twice", quote(cells[0]));
    }
    if (lower_case(cells[0]) == "site") {
      set_site(values);
    } else {
      add_antenna(cells[0], values);
    }
  }

  Array finish() {
    if (is_empty_) fail(ErrorKind::input, "the file is empty");
    decimal_.require_unambiguous(separator_);
    if (!names_.contains("site")) {
      fail(ErrorKind::input, "there is no line \"site LATITUDE LONGITUDE ALTITUDE\"");
    }
    if (array_.antennas.size() < 2) fail(ErrorKind::input, "an array needs at least two antennas");
    return std::move(array_);
  }

 private:
  void check_remark(const Line& line) {
    const std::string lower = lower_case(line.text);
    std::string_view previous = "#";
    for (const std::string_view word : split_words(lower, " \t,;:.=\"()[]")) {
      const bool is_length =
          is_one_of(word, {"km", "kilometres", "kilometers", "ft", "feet", "ns"});
      if (is_length && !is_digit(previous.back()) && array_.warnings.empty()) {
        array_.warnings.push_back(warning(
            "ignored-unit", "line {} of the layout speaks of {}, but a layout is always in metres",
            line.number, word));
      }
      previous = word;
    }
  }

  void set_site(const Vector3& site) {
    if (std::abs(site[0]) > 90 || std::abs(site[1]) > 360 || std::abs(site[2]) > 1e4) {
      fail(ErrorKind::input,
           "the site ({}, {}, {}) is not on the Earth; give degrees north, degrees east and metres",
           site[0], site[1], site[2]);
    }
    array_.site = {std::remainder(site[1], 360) * degree, site[0] * degree, site[2]};
  }

  void add_antenna(std::string_view name, const Vector3& position) {
    constexpr double farthest = 1e8;
    if (std::hypot(position[0], position[1], position[2]) > farthest) {
      fail(ErrorKind::input, "{} is more than {:g} m from the site", quote(name), farthest);
    }
    if (array_.antennas.size() == most_antennas) {
      fail(ErrorKind::input, "there are more than {} antennas, which is the limit", most_antennas);
    }
    if (is_one_of(lower_case(name), {"total", "totals", "sum"})) {
      array_.warnings.push_back(
          warning("odd-row", "the layout's row {} is read as an antenna, but seems to be a total",
                  quote(name)));
    }
    array_.antennas.push_back({std::string(name), position});
  }

  Array array_;
  bool is_empty_ = true;
  std::set<std::string> names_;
  CellSplitter splitter_;
  DecimalMark decimal_;
  Separator separator_ = Separator::blanks;
};

}  // namespace

Array read_array(const std::filesystem::path& path) {
  return at_place(path.string(), [&] {
    ArrayReader reader;
    read_lines(path, [&](const Line& line) { reader.read_line(line); });
    Array array = reader.finish();
    array.name = path.stem();
    return array;
  });
}

}  // namespace skymodel::io
