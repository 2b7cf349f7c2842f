#include "io/visibilities/array.hpp"

#include <cmath>
#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

class ArrayReader {
 public:
  void read_line(const Line& line) {
    const Separator separator = separator_of(line.text);
    const auto& cells = splitter_.split(line.text, separator);
    if (cells.empty()) return;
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
    decimal_.require_unambiguous(separator_);
    if (!names_.contains("site")) {
      fail(ErrorKind::input, "there is no line \"site LATITUDE LONGITUDE ALTITUDE\"");
    }
    if (array_.antennas.size() < 2) fail(ErrorKind::input, "an array needs at least two antennas");
    return std::move(array_);
  }

 private:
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
    array_.antennas.push_back({std::string(name), position});
  }

  Array array_;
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
