#include "io/sky/table/ecsv.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/frames.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t longest_yaml_mib = 1;

bool is_ecsv_mark(std::string_view line) {
  return comment_in(line).value_or("").starts_with("%ECSV");
}

/// In any letter case, from a mapping or from an ordered one, which is a list of mappings. An
/// absent one is an empty scalar.
const YamlNode& entry_of(const YamlNode& node, std::string_view key) {
  static const YamlNode absent;
  for (const YamlNode& part :
       node.kind == YamlNode::Kind::list ? std::span(node.children) : std::span(&node, 1)) {
    for (const YamlNode& entry : part.children) {
      if (lower_case(entry.key) == key)
        return is_one_of(entry.text, {"null", "~"}) ? absent : entry;
    }
  }
  return absent;
}

/// From 2000, "J2000" or an astropy Time. NaN if it is none of these.
std::optional<double> equinox_in(const YamlNode& node) {
  const YamlNode& equinox = entry_of(node, "equinox");
  if (equinox.kind == YamlNode::Kind::scalar) return to_equinox(equinox.text);
  const auto part = [&](const char* key) {
    return to_number(entry_of(equinox, key).text).value_or(NAN);
  };
  return 2000 + (part("jd1") + part("jd2") - 2451545) / 365.25;
}

const std::vector<YamlNode>& objects_in(const YamlNode& yaml) {
  return entry_of(entry_of(yaml, "meta"), "__serialized_columns__").children;
}

/// Renames a SkyCoord's columns, NAME.ra and NAME.dec, if they are the table's only positions.
std::vector<std::string> labels_of(const EcsvHeader& ecsv) {
  std::vector<std::string> labels = ecsv.names;
  const auto has = [&](Quantity it) { return std::ranges::count(labels, it, quantity_of) > 0; };
  if (has(Quantity::ra) || has(Quantity::deltax)) return labels;
  for (const YamlNode& object : objects_in(ecsv.yaml)) {
    const auto ra = std::ranges::find(labels, object.key + ".ra");
    const auto dec = std::ranges::find(labels, object.key + ".dec");
    if (ra == labels.end() || dec == labels.end()) continue;
    if (has(Quantity::ra))
      fail(ErrorKind::input, "it has several SkyCoord columns; keep one of them");
    *ra = "ra";
    *dec = "dec";
  }
  return labels;
}

void state_units(const EcsvHeader& ecsv, TableHeader& header, Warnings& warnings) {
  for (const Quantity quantity : header.quantities()) {
    const std::string& name = ecsv.names.at(header[quantity].value().index);
    std::string unit = ecsv.unit_of(name);
    ecsv.require_no_mask(name);
    if (dimension_of(quantity) == Dimension::flux && unit.ends_with("beam") &&
        contains(unit, "/")) {
      unit = std::string(trim(unit.substr(0, unit.find('/'))));
      warnings.push_back(warning(
          "assumed-unit", "its column {} is per beam, and is taken as the integrated flux in {}",
          quote(name), quote(unit)));
    }
    if (!unit.empty()) header.state_unit(quantity, unit);
  }
}

EcsvHeader described_by(const std::string& yaml, const Line& names_line) {
  EcsvHeader ecsv = {at_place("its ECSV header is damaged", [&] { return parse_yaml(yaml); }),
                     names_line.number,
                     Separator::blanks,
                     {}};
  const std::string& delimiter = entry_of(ecsv.yaml, "delimiter").text;
  if (!is_one_of(delimiter, {"", " ", ",", ";", "\t"})) {
    fail(ErrorKind::unsupported, "its delimiter is {}; use a blank or a comma", quote(delimiter));
  }
  if (!delimiter.empty()) ecsv.separator = static_cast<Separator>(delimiter[0]);
  CellSplitter splitter;
  for (const std::string_view name : splitter.split(names_line.text, ecsv.separator))
    ecsv.names.emplace_back(name);
  for (const YamlNode& column : entry_of(ecsv.yaml, "datatype").children)
    ecsv.units[lower_case(entry_of(column, "name").text)] = entry_of(column, "unit").text;
  return ecsv;
}

}  // namespace

bool is_ecsv(std::span<const std::string> head) {
  const auto end = std::ranges::find_if(
      head, [](const std::string& line) { return !is_empty_row(line) && !comment_in(line); });
  return std::any_of(head.begin(), end, is_ecsv_mark);
}

std::string EcsvHeader::unit_of(const std::string& column) const {
  if (const auto found = units.find(lower_case(column)); found != units.end()) return found->second;
  fail(ErrorKind::input, "the column {} is not in the ECSV header's datatype; add it there",
       quote(column));
}

void EcsvHeader::require_no_mask(const std::string& column) const {
  if (std::ranges::count(names, lower_case(column) + ".mask", lower_case) == 0) return;
  fail(ErrorKind::unsupported,
       "the column {} has a mask in a column of its own; write the table without "
       "serialize_method=\"data_mask\"",
       quote(column));
}

std::pair<std::string, std::optional<double>> EcsvHeader::frame_of(std::string_view column) const {
  for (const YamlNode& object : objects_in(yaml)) {
    if (column.starts_with(object.key + '.'))
      return {entry_of(object, "frame").text, equinox_in(object)};
  }
  // As a table that came from FITS has it, or as its author wrote it.
  const YamlNode& meta = entry_of(yaml, "meta");
  std::string name = entry_of(meta, "radesys").text;
  if (name.empty()) name = entry_of(meta, "radecsys").text;
  // A "frame" could as well be that of frequencies.
  const std::string frame = lower_case(entry_of(meta, "frame").text);
  if (name.empty() && (frame.starts_with("fk") || is_one_of(frame, {"icrs", "j2000", "b1950"})))
    name = frame;
  return {name, equinox_in(meta)};
}

EcsvHeader read_ecsv(const std::filesystem::path& path) {
  LineReader lines(path);
  std::string yaml;  // It has a line for each of the file's, so that their numbers agree.
  bool started = false;
  while (const auto line = lines.next()) {
    std::string_view text = trim(line->text);
    if (!is_empty_row(text) && !comment_in(text)) return described_by(yaml, *line);
    if (started && text.starts_with("# ")) yaml += text.substr(2);
    yaml += '\n';
    started = started || is_ecsv_mark(text);
    if (yaml.size() > longest_yaml_mib << 20) {
      fail(ErrorKind::unsupported, "its ECSV header is over {} MiB, the limit; clear its meta",
           longest_yaml_mib);
    }
  }
  fail(ErrorKind::input, "no line of column names follows its ECSV header; is it truncated?");
}

TableTop read_ecsv_header(const std::filesystem::path& path) {
  const EcsvHeader ecsv = read_ecsv(path);
  const std::vector<std::string> labels = labels_of(ecsv);
  TableTop top = {.lines = ecsv.line, .header_line = ecsv.line, .is_ecsv = true};
  at_numbered("line", ecsv.line, [&] { top.header.emplace(labels, ecsv.separator); });
  TableHeader& header = top.header.value();
  state_units(ecsv, header, top.warnings);
  if (!header[Quantity::ra]) return top;
  const auto [name, equinox] = ecsv.frame_of(ecsv.names[header[Quantity::ra]->index]);
  const SkyFrame frame = to_sky_frame(name, equinox);
  if (frame == SkyFrame::galactic)
    fail(ErrorKind::input, "its ra and dec are in the frame {}; name them glon and glat",
         quote(name));
  top.frame = frame == SkyFrame::b1950 ? Frame::b1950 : Frame::j2000;
  return top;
}

}  // namespace skymodel::io
