#include "io/regions/region_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

using Words = std::span<const std::string_view>;

bool is_sky_system(std::string_view word) {
  return is_one_of(word, {"fk5", "j2000", "icrs", "fk4", "b1950", "galactic"});
}

bool is_pixel_system(std::string_view word) {
  return is_one_of(word, {"image", "physical", "detector", "amplifier"});
}

bool is_system(std::string_view word) {
  return is_sky_system(word) || is_pixel_system(word) || is_one_of(word, {"ecliptic", "linear"}) ||
         (word.starts_with("wcs") && word.size() <= 4);
}

/// Labels, marks and bookkeeping, which enclose nothing. Points are also spelt "box point".
bool is_annotation(Words words) {
  return is_one_of(words[0], {"point", "line", "polyline", "segment", "vector", "text", "ruler",
                              "compass", "projection", "composite", "tile"}) ||
         (words.size() > 1 && words[1] == "point");
}

/// The properties that say what a shape means. All the others say how to draw it.
struct Properties {
  std::optional<bool> include;
  std::string system;  ///< From funtools' "coordsys".
};

bool switch_in(std::string_view word) {
  if (const auto number = to_number(word)) return *number != 0;
  if (is_one_of(word, {"yes", "y", "on", "true"})) return true;
  if (is_one_of(word, {"no", "n", "off", "false"})) return false;
  fail(ErrorKind::input, "include is {}; it must be 1 or 0", quote(word));
}

/// Takes them from the front of `line`, up to a semicolon. Quoted text may hold anything.
Properties take_properties(std::string_view& line) {
  std::string unquoted;
  while (!line.empty() && line.front() != ';') {
    const char c = line.front();
    const bool opens = c == '{' || c == '"' || c == '\'';
    unquoted += opens ? " {} " : c == '=' ? " = " : line.substr(0, 1);
    line.remove_prefix(1 +
                       (opens ? std::min(line.find(c == '{' ? '}' : c, 1), line.size() - 1) : 0));
  }
  Properties properties;
  const std::vector<std::string_view> all_words = split_words(unquoted, " \t,#");
  for (Words words = all_words; words.size() > 1; words = words.subspan(1)) {
    const bool assigns = words.size() > 2 && words[1] == "=";
    const std::string_view value = words[assigns ? 2 : 1];
    if (words[0] == "include" && assigns) properties.include = switch_in(value);
    if (words[0] == "coordsys" || (words[0] == "wcs" && value == "wcs0")) properties.system = value;
  }
  return properties;
}

void require_sky_units(std::string_view word) {
  if (!to_scaled(word, {{"p", 1}, {"i", 1}})) return;
  fail(ErrorKind::unsupported, "{} is in pixels; save the regions in sky coordinates, such as fk5",
       quote(word));
}

double size_in(std::string_view word) {
  require_sky_units(word);
  const double size = to_angular_size(word).value_or(-1);
  if (size < 0 || size > 2 * pi) {
    fail(ErrorKind::input, "{} is not a size on the sky, such as 30\", 0.5' or 0.01 in degrees",
         quote(word));
  }
  return size;
}

/// "23 59 36,60 00 00" would otherwise pass for six numbers in degrees. `values` lie in one text.
void require_no_blanks_in_angles(Words values) {
  if (values.empty()) return;
  const std::string_view text(std::to_address(values.front().begin()),
                              std::to_address(values.back().end()));
  if (!contains(text, ",")) return;
  for (const std::string_view group : split_words(text, ",")) {
    const std::vector<std::string_view> words = split_words(group);
    if (words.size() != 3 && words.size() != 6) continue;
    if (!to_sexagesimal(fmt::format("{}:{}:{}", words[0], words[1], words[2]))) continue;
    fail(ErrorKind::input,
         "with both blanks and commas in the shape, {} could be sexagesimal or separate numbers; "
         "write colons, as in 23:59:36, or commas",
         quote(trim(group)));
  }
}

/// "-composite(...)", with or without the # that DS9 writes before it.
bool is_excluded_composite(std::string_view line) {
  if (line.starts_with('#')) line = trim(line.substr(1));
  return line.starts_with("-composite(");
}

class RegionReader {
 public:
  void read(const Line& given) {
    const std::string lower = lower_case(given.text);
    line_number_ = given.number;
    std::string_view line = trim(lower);
    if (line.starts_with("#crtf")) {
      fail(ErrorKind::unsupported, "this is a CASA region file (CRTF); export it in DS9's format");
    }
    if (is_excluded_composite(line)) {
      doubt("the minus before a composite is ignored; put one before each of its shapes");
    }
    while (!line.empty() && !line.starts_with('#')) {
      if (line.starts_with("global")) {
        const Properties defaults = take_properties(line);
        include_by_default_ = defaults.include.value_or(include_by_default_);
        if (!defaults.system.empty()) set_system(defaults.system);
      } else {
        const std::string_view statement = line.substr(0, line.find_first_of(";#{"));
        line.remove_prefix(statement.size());
        read_statement(statement, take_properties(line).include);
      }
      if (!line.empty()) line = trim(line.substr(1));
    }
  }

  const std::optional<Warning>& first_doubt() const { return first_doubt_; }

  Region finish(bool allow_empty) {
    if (is_empty() && !allow_empty) {
      fail(cause::empty_model, "{}; give --allow-empty to take it as a region that holds nothing",
           line_number_ == 0 ? "the file is empty"
                             : "it has no circle, box, ellipse or polygon, and points, lines and "
                               "labels enclose nothing");
    }
    if (is_empty()) region_.included.emplace_back(Area::Outline::circle, TangentPlane{}, 0);
    return std::move(region_);
  }

 private:
  bool is_empty() const { return region_.included.empty() && region_.excluded.empty(); }

  void doubt(std::string_view text) {
    if (!first_doubt_) first_doubt_ = warning("odd-region", "line {}: {}", line_number_, text);
  }

  void set_system(std::string_view name) {
    // The fk5 that follows it does not make it absolute.
    if (name == "wcs0") {
      fail(ErrorKind::unsupported,
           "wcs0 marks a template, whose positions are offsets; load it in DS9, and save the "
           "regions in fk5");
    }
    system_ = name;
  }

  /// `include` is the statement's own property.
  void read_statement(std::string_view statement, std::optional<bool> include) {
    statement = trim(statement);
    const int sign = take_sign(statement);
    // Bars join the members of a composite.
    const std::vector<std::string_view> all_words = split_words(statement, " \t,()|");
    Words words = all_words;
    if (!words.empty() && is_system(words[0])) {
      set_system(words[0]);
      words = words.subspan(1);
    }
    if (words.empty() || is_annotation(words)) return;
    if (std::ranges::count(statement, '(') != std::ranges::count(statement, ')')) {
      fail(ErrorKind::input, "{} has an unmatched bracket", quote(statement));
    }
    if (sign < 0 && include == true) {
      doubt("a shape has both a minus and include=1, and is cut out, though DS9 would include it");
    }
    const bool included = sign >= 0 && include.value_or(sign > 0 || include_by_default_);
    Area area = area_of(words[0], words.subspan(1));
    (included ? region_.included : region_.excluded).push_back(std::move(area));
  }

  Area area_of(std::string_view shape, Words values) {
    if (is_one_of(shape, {"annulus", "panda", "epanda", "bpanda", "pie"})) {
      fail(ErrorKind::unsupported,
           "skymodel does not read the shape {}; use circles, boxes, ellipses and polygons, with a "
           "minus before any that is a hole",
           shape);
    }
    if (!is_one_of(shape, {"circle", "box", "ellipse", "polygon"})) {
      fail(ErrorKind::input,
           "{} is neither a shape nor a coordinate system; give a DS9 region file, and start "
           "comments with #",
           quote(shape));
    }
    adopt_frame();
    require_no_blanks_in_angles(values);
    const auto require_count = [&](bool right, std::string_view wanted) {
      if (right) return;
      fail(ErrorKind::input, "the {} has {} numbers, and must have {}", shape, values.size(),
           wanted);
    };
    if (shape == "polygon") {
      require_count(values.size() >= 6 && values.size() % 2 == 0,
                    "two for each of 3 or more corners");
      std::vector<UnitVector> corners;
      for (; !values.empty(); values = values.subspan(2))
        corners.push_back(position_in(values).centre);
      return Area(corners);
    }
    if (shape == "circle") {
      require_count(values.size() == 3, "3: its position and its radius");
      return {Area::Outline::circle, position_in(values), size_in(values[2])};
    }
    require_count(values.size() == 4 || values.size() == 5,
                  "5: its position, two sizes and an angle. An annulus is not read");
    const auto angle = values.size() == 5 ? to_angular_size(values[4]) : 0.0;
    if (!angle) fail(ErrorKind::input, "{} is not an angle in degrees", quote(values[4]));
    // DS9 turns a shape anticlockwise, on a picture with north up and east to the left.
    const TangentPlane axes = position_in(values).turned(*angle);
    if (shape == "box")
      return {Area::Outline::box, axes, size_in(values[2]) / 2, size_in(values[3]) / 2};
    return {Area::Outline::ellipse, axes, size_in(values[2]), size_in(values[3])};
  }

  void adopt_frame() {
    if (system_.empty()) {
      fail(ErrorKind::unsupported,
           "no coordinate system comes before the shape, which means pixels to DS9; if it is in "
           "RA and Dec, put a line fk5 above it");
    }
    if (!is_sky_system(system_)) {
      fail(ErrorKind::unsupported,
           "the shape is in {} coordinates{}; save the regions in fk5, icrs, fk4 or galactic",
           system_, is_pixel_system(system_) ? ", which are pixels" : "");
    }
    const Frame frame = is_one_of(system_, {"fk4", "b1950"}) ? Frame::b1950 : Frame::j2000;
    if (!is_empty() && frame != region_.frame) {
      fail(ErrorKind::unsupported, "fk4 is mixed with another system; save the regions in one");
    }
    region_.frame = frame;
  }

  /// Of the first two values.
  TangentPlane position_in(Words values) const {
    require_sky_units(values[0]);
    require_sky_units(values[1]);
    const bool galactic = system_ == "galactic";
    const auto longitude = to_coordinate(values[0], galactic ? degree : hour);
    const auto latitude = to_coordinate(values[1], degree);
    if (!longitude || !latitude || std::abs(*longitude) > 2 * pi || std::abs(*latitude) > pi / 2) {
      fail(ErrorKind::input, "{} and {} are not a position in {}; give degrees or sexagesimal",
           quote(values[0]), quote(values[1]), system_);
    }
    return (galactic ? TangentPlane::at_galactic : TangentPlane::at)(*longitude, *latitude);
  }

  Region region_;
  std::string system_;
  bool include_by_default_ = true;
  std::size_t line_number_ = 0;
  std::optional<Warning> first_doubt_;
};

}  // namespace

Region read_region_file(const std::filesystem::path& path, bool allow_empty, Warnings& warnings) {
  return at_place(quote(path.string()), [&] {
    RegionReader reader;
    read_lines(path, [&](const Line& line) { reader.read(line); });
    if (const auto& doubt = reader.first_doubt())
      warnings.push_back(doubt->at(quote(path.string())));
    return reader.finish(allow_empty);
  });
}

}  // namespace skymodel::io
