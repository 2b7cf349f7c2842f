// Astropy's ECSV: a text table whose comments are YAML that gives its units and its frame.

#include <algorithm>
#include <cmath>
#include <map>

#include <yaml-cpp/yaml.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t longest_yaml_mib = 1;

bool is_ecsv_mark(std::string_view line) {
  return comment_in(line).value_or("").starts_with("%ECSV");
}

/// In any letter case, from a mapping or from an ordered one, which is a list of mappings.
YAML::Node entry_of(const YAML::Node& node, std::string_view key) {
  const std::vector parts =
      node.IsSequence() ? std::vector<YAML::Node>(node.begin(), node.end()) : std::vector{node};
  for (const YAML::Node& part : parts) {
    if (!part.IsMap()) continue;
    for (const auto& entry : part) {
      if (lower_case(entry.first.Scalar()) == key) return entry.second;
    }
  }
  return {};
}

/// Empty unless the entry is one value.
std::string text_of(const YAML::Node& node, std::string_view key) {
  return entry_of(node, key).Scalar();
}

/// From 2000, "J2000" or an astropy Time. NaN if it is none of these.
std::optional<double> equinox_in(const YAML::Node& node) {
  const YAML::Node equinox = entry_of(node, "equinox");
  if (equinox.IsNull()) return {};
  const auto part = [&](const char* key) { return to_number(text_of(equinox, key)).value_or(NAN); };
  if (equinox.IsMap()) return 2000 + (part("jd1") + part("jd2") - 2451545) / 365.25;
  std::string_view year = equinox.Scalar();
  if (year.starts_with('J') || year.starts_with('B')) year.remove_prefix(1);
  return to_number(year).value_or(NAN);
}

Frame frame_of(const std::string& name, std::optional<double> equinox) {
  const std::string lower = lower_case(name);
  const auto is_at = [&](double year) { return std::abs(equinox.value_or(year) - year) < 1e-3; };
  if (lower == "icrs" || (is_one_of(lower, {"", "fk5", "j2000"}) && is_at(2000))) {
    return Frame::j2000;
  }
  if (is_one_of(lower, {"", "fk4", "b1950"}) && is_at(1950)) return Frame::b1950;
  fail(ErrorKind::unsupported,
       "its positions {}{}; transform them to ICRS, to FK5 at J2000 or to FK4 at B1950",
       name.empty() ? "are" : "are in the frame " + quote(name),
       equinox ? fmt::format(" at the equinox {:.6g}", *equinox) : "");
}

/// As a table that came from FITS has it, or as its author wrote it.
Frame frame_in_meta(const YAML::Node& meta) {
  std::string name = text_of(meta, "radesys");
  if (name.empty()) name = text_of(meta, "radecsys");
  // A "frame" could as well be that of frequencies.
  const std::string frame = lower_case(text_of(meta, "frame"));
  if (name.empty() && (frame.starts_with("fk") || is_one_of(frame, {"icrs", "j2000", "b1950"}))) {
    name = frame;
  }
  return frame_of(name, equinox_in(meta));
}

/// Renames a SkyCoord's columns, NAME.ra and NAME.dec, if they are the table's only positions.
std::optional<Frame> adopt_sky_coord(const YAML::Node& meta, std::vector<std::string>& labels) {
  const auto has = [&](Quantity it) { return std::ranges::count(labels, it, quantity_of) > 0; };
  if (has(Quantity::ra) || has(Quantity::deltax)) return {};
  std::optional<Frame> frame;
  const YAML::Node objects = entry_of(meta, "__serialized_columns__");
  for (const auto& object : objects) {
    const auto ra = std::ranges::find(labels, object.first.Scalar() + ".ra");
    const auto dec = std::ranges::find(labels, object.first.Scalar() + ".dec");
    if (ra == labels.end() || dec == labels.end()) continue;
    if (frame) fail(ErrorKind::input, "it has several SkyCoord columns; keep one of them");
    frame = frame_of(text_of(object.second, "frame"), equinox_in(object.second));
    *ra = "ra";
    *dec = "dec";
  }
  return frame;
}

std::map<std::string, std::string> units_by_name(const YAML::Node& yaml) {
  std::map<std::string, std::string> units;
  const YAML::Node columns = entry_of(yaml, "datatype");
  for (const auto& column : columns) {
    units[lower_case(text_of(column, "name"))] = text_of(column, "unit");
  }
  return units;
}

void state_units(const YAML::Node& yaml, const std::vector<std::string>& names, TableHeader& header,
                 Warnings& warnings) {
  const auto units = units_by_name(yaml);
  for (const Quantity quantity : header.quantities()) {
    const std::string& name = names.at(header[quantity].value().index);
    const auto found = units.find(lower_case(name));
    if (found == units.end()) {
      fail(ErrorKind::input, "the column {} is not in the ECSV header's datatype; add it there",
           quote(name));
    }
    if (units.contains(found->first + ".mask")) {
      fail(ErrorKind::unsupported,
           "the column {} has a mask in a column of its own; write the table without "
           "serialize_method=\"data_mask\"",
           quote(name));
    }
    std::string_view unit = found->second;
    if (dimension_of(quantity) == Dimension::flux && unit.ends_with("beam") &&
        contains(unit, "/")) {
      unit = trim(unit.substr(0, unit.find('/')));
      warnings.push_back(warning(
          "assumed-unit", "its column {} is per beam, and is taken as the integrated flux in {}",
          quote(name), quote(unit)));
    }
    if (!unit.empty()) header.state_unit(quantity, unit);
  }
}

TableTop described_by(const YAML::Node& yaml, const Line& names_line) {
  const std::string delimiter = text_of(yaml, "delimiter");
  if (!is_one_of(delimiter, {"", " ", ",", ";", "\t"})) {
    fail(ErrorKind::unsupported, "its delimiter is {}; use a blank or a comma", quote(delimiter));
  }
  const auto separator = static_cast<Separator>(delimiter.empty() ? ' ' : delimiter[0]);
  CellSplitter splitter;
  const auto& cells = splitter.split(names_line.text, separator);
  const std::vector<std::string> names(cells.begin(), cells.end());

  std::vector<std::string> labels = names;
  const YAML::Node meta = entry_of(yaml, "meta");
  const auto frame = adopt_sky_coord(meta, labels);
  TableTop top = {.lines = names_line.number, .header_line = names_line.number, .is_ecsv = true};
  at_line(names_line, [&] { top.header.emplace(labels, separator); });
  TableHeader& header = top.header.value();
  state_units(yaml, names, header, top.warnings);
  if (header[Quantity::ra]) top.frame = frame ? *frame : frame_in_meta(meta);
  return top;
}

}  // namespace

bool is_ecsv(std::span<const std::string> head) {
  const auto end = std::ranges::find_if(
      head, [](const std::string& line) { return !is_empty_row(line) && !comment_in(line); });
  return std::any_of(head.begin(), end, is_ecsv_mark);
}

TableTop read_ecsv_header(const std::filesystem::path& path) try {
  LineReader lines(path);
  std::string yaml;  // It has a line for each of the file's, so that their numbers agree.
  bool started = false;
  while (const auto line = lines.next()) {
    std::string_view text = trim(line->text);
    if (!is_empty_row(text) && !comment_in(text)) {
      return described_by(YAML::Load(yaml), *line);
    }
    if (started && text.starts_with("# ")) yaml += text.substr(2);
    yaml += '\n';
    started = started || is_ecsv_mark(text);
    if (yaml.size() > longest_yaml_mib << 20) {
      fail(ErrorKind::unsupported, "its ECSV header is over {} MiB, the limit; clear its meta",
           longest_yaml_mib);
    }
  }
  fail(ErrorKind::input, "no line of column names follows its ECSV header; is it truncated?");
} catch (const YAML::Exception& error) {
  fail(ErrorKind::input, "{}its ECSV header is damaged ({}); write the table again",
       error.mark.is_null() ? "" : fmt::format("line {}: ", error.mark.line + 1), quote(error.msg));
}

}  // namespace skymodel::io
