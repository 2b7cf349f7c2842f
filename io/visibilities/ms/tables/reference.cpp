#include "io/visibilities/ms/tables/reference.hpp"

#include <casacore/casa/BasicSL/STLIO.h>
#include <casacore/casa/IO/AipsIO.h>
#include <casacore/casa/IO/ArrayIO.h>
#include <casacore/casa/OS/Path.h>

#include "io/visibilities/ms/tables/casacore.hpp"

namespace skymodel::io::ms {
namespace {

/// What every table.dat starts with.
struct Preamble {
  explicit Preamble(casa::AipsIO& file) : version(file.getstart("Table")) {
    version > 2 ? file >> many_rows : file >> rows;
    file >> byte_order >> type;
  }

  void write(casa::AipsIO& file) const {
    file.putstart("Table", version);
    version > 2 ? file << many_rows : file << rows;
    file << byte_order << type;
  }

  casa::uInt version;
  casa::uInt rows = 0;
  casa::uInt64 many_rows = 0;
  casa::uInt byte_order = 0;
  casa::String type;
};

/// All of a selection that comes before its row numbers.
struct SelectionHead {
  explicit SelectionHead(casa::AipsIO& file) : version(file.getstart("RefTable")) {
    file >> table >> columns;
    if (version > 1) file >> order;
  }

  void write(casa::AipsIO& file) const {
    file.putstart("RefTable", version);
    file << table << columns;
    if (version > 1) file << order;
  }

  casa::uInt version;
  casa::String table;
  std::map<casa::String, casa::String> columns;
  casa::Vector<casa::String> order;
};

}  // namespace

Reference read_reference(const std::filesystem::path& folder) try {
  require_usable_name(folder);
  casa::AipsIO file((folder / "table.dat").string());
  const Preamble preamble(file);
  Reference reference;
  const auto add_table = [&](const casa::String& name) {
    reference.tables.emplace_back(casa::Path::addDirectory(name, folder.string()).c_str());
  };
  if (preamble.type == "RefTable") {
    const SelectionHead head(file);
    reference.kind = Reference::Kind::selection;
    reference.columns.insert(head.columns.begin(), head.columns.end());
    add_table(head.table);
  } else if (preamble.type == "ConcatTable") {
    reference.kind = Reference::Kind::concatenation;
    file.getstart("ConcatTable");
    casa::uInt count = 0;
    file >> count;
    for (casa::String name; count > 0; --count) {
      file >> name;
      add_table(name);
    }
  }
  return reference;
} catch (const casa::AipsError& error) {
  if (!shows_damage(error)) throw;
  throw Damage((folder / "table.dat").string() + " cannot be read");
}

void write_selection_with(const std::filesystem::path& folder, const std::string& column,
                          const std::filesystem::path& file) {
  casa::AipsIO old((folder / "table.dat").string());
  const Preamble preamble(old);
  SelectionHead head(old);
  std::vector<casa::uChar> rows(file_size(folder / "table.dat") - old.getpos());
  old.get(static_cast<casa::uInt>(rows.size()), rows.data());

  head.columns[column] = column;
  head.order.resize(head.order.size() + 1, true);
  head.order[head.order.size() - 1] = column;

  casa::AipsIO copy(file.string(), casa::ByteIO::New);
  preamble.write(copy);
  head.write(copy);
  copy.put(static_cast<casa::uInt>(rows.size()), rows.data(), false);
  copy.putend();
  copy.putend();
  copy.close();
}

}  // namespace skymodel::io::ms
