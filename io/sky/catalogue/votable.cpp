// The first table of a VOTable, as a Catalogue.

#include <algorithm>
#include <memory>

#include <pugixml.hpp>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/catalogue/votable_binary.hpp"
#include "io/sky/formats.hpp"
#include "io/sky/frames.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// The tree points into the text. pugixml expands no entities but XML's own, and fetches nothing.
struct VotableFile {
  std::string text;
  pugi::xml_document tree = {};
};

/// Without the prefix of a namespace.
std::string_view tag_of(const pugi::xml_node& node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::vector<pugi::xml_node> elements_in(const pugi::xml_node& parent, std::string_view tag) {
  std::vector<pugi::xml_node> found;
  // The predicate never ends the walk, which unlike recursion is safe at any depth.
  parent.find_node([&](const pugi::xml_node& node) {
    if (tag_of(node) == tag) found.push_back(node);
    return false;
  });
  return found;
}

pugi::xml_node child_of(const pugi::xml_node& parent, std::string_view tag) {
  return parent.find_child([&](const pugi::xml_node& node) { return tag_of(node) == tag; });
}

CatalogueColumn votable_column(const pugi::xml_node& field,
                               const std::vector<pugi::xml_node>& systems) {
  CatalogueColumn column = {field.attribute("name").as_string(field.attribute("ID").value()),
                            field.attribute("unit").value()};
  const std::string_view wanted = field.attribute("ref").value();
  for (const pugi::xml_node& system : systems) {
    if (wanted.empty() ? systems.size() > 1 : wanted != system.attribute("ID").value()) continue;
    column.frame = system.attribute("system").value();
    column.equinox = to_equinox(system.attribute("equinox").value());
  }
  return column;
}

void read_table_data(const pugi::xml_node& data, const std::vector<VotableField>& fields,
                     std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) {
  std::vector<std::string_view> texts;
  std::vector<Cell> cells(wanted.size());
  std::size_t number = 0;
  for (const pugi::xml_node& row : data.children()) {
    at_numbered("row", ++number, [&] {
      texts.clear();
      for (const pugi::xml_node& cell : row.children()) texts.emplace_back(cell.text().get());
      if (texts.size() != fields.size())
        fail(ErrorKind::input, "it has {} cells, but the table has {} fields", texts.size(),
             fields.size());
      std::ranges::transform(wanted, cells.begin(), [&](const WantedColumn& it) {
        return texts[it.index] == fields[it.index].null
                   ? Cell()
                   : Cell::from_text(texts[it.index], it.as_text);
      });
      take(cells);
    });
  }
}

void read_votable_rows(const pugi::xml_node& data, const std::vector<VotableField>& fields,
                       std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) {
  const std::string_view kind = tag_of(data);
  if (kind == "TABLEDATA" || data.empty()) return read_table_data(data, fields, wanted, take);
  const pugi::xml_node stream = child_of(data, "STREAM");
  if (!kind.starts_with("BINARY") ||
      std::string_view(stream.attribute("encoding").value()) != "base64" ||
      !stream.attribute("href").empty()) {
    fail(ErrorKind::unsupported,
         "its rows are stored as {}, in FITS or in another file; save the table with TABLEDATA",
         quote(kind));
  }
  read_binary_rows(stream.text().get(), kind == "BINARY2", fields, wanted, take);
}

}  // namespace

bool is_votable(const FileHead& head) {
  const std::string_view start = head.start;
  return (contains(start, "<VOTABLE") || contains(start, ":VOTABLE ")) &&
         start.substr(0, start.find('<')).find_first_of("#!") == std::string_view::npos;
}

Catalogue open_votable(const std::filesystem::path& path) {
  const auto file = std::make_shared<VotableFile>();
  file->text = read_whole_text(path);
  const pugi::xml_parse_result result = file->tree.load_buffer_inplace(
      file->text.data(), file->text.size(),
      pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_embed_pcdata);
  if (!result) {
    fail(ErrorKind::input, "it is not valid XML at byte {} ({}); is it damaged or cut off?",
         result.offset, result.description());
  }
  const std::vector<pugi::xml_node> tables = elements_in(file->tree, "TABLE");
  if (tables.empty()) fail(ErrorKind::input, "the VOTable holds no table");
  Catalogue table;
  if (tables.size() > 1) {
    table.warnings.push_back(warning("further-tables",
                                     "only the first of its {} tables is read; save any others "
                                     "that belong to the model as files of their own",
                                     tables.size()));
  }
  constexpr std::size_t most_systems = 100;
  std::vector<pugi::xml_node> systems = elements_in(file->tree, "COOSYS");
  systems.resize(std::min(systems.size(), most_systems));
  std::vector<VotableField> fields;
  for (const pugi::xml_node& field : tables.front().children()) {
    if (tag_of(field) != "FIELD") continue;
    table.columns.push_back(votable_column(field, systems));
    fields.push_back({field.attribute("datatype").value(), field.attribute("arraysize").value(),
                      child_of(field, "VALUES").attribute("null").value()});
  }
  table.read = [file, fields, data = child_of(tables.front(), "DATA").first_child()](
                   std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) {
    read_votable_rows(data, fields, wanted, take);
  };
  return table;
}

}  // namespace skymodel::io
