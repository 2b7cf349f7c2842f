#include <cerrno>
#include <cstring>

#include <casacore/tables/DataMan/DataManError.h>
#include <casacore/tables/DataMan/DataManager.h>
#include <casacore/tables/Tables/Table.h>
#include <casacore/tables/Tables/TableError.h>
#include <casacore/tables/Tables/TableRow.h>

#include "io/visibilities/ms/tables/casacore.hpp"

// casacore has no kind of exception for a damaged file, and its words seldom name one.

namespace skymodel::io::ms {
namespace {

bool is_last_cell_readable(const casa::Table& table, const std::string& column) try {
  if (table.nrow() > 0) casa::ROTableRow(table, strings_of({column})).get(table.nrow() - 1);
  return true;
} catch (const casa::AipsError&) {
  return false;
}

std::string damage_to_plain(const casa::Table& table, const std::string& column) {
  const std::string stem =
      "table.f" + std::to_string(table.findDataManager(column, true)->sequenceNr());
  std::filesystem::path folder = table.tableName().c_str();
  // A Revision reads through links.
  if (is_symlink(folder / stem) && folder.filename() == "original") {
    folder = folder.parent_path().parent_path();
  }
  return "the column " + column + " cannot be read from " + (folder / stem).string() + "*";
}

}  // namespace

bool shows_damage(const casa::AipsError& error) {
  if (dynamic_cast<const casa::DataManUnknownCtor*>(&error) != nullptr ||
      dynamic_cast<const casa::TableInvDT*>(&error) != nullptr ||
      dynamic_cast<const casa::AllocError*>(&error) != nullptr) {
    return false;
  }
  for (const int number : {EACCES, EMFILE, ENFILE, ENOSPC, EDQUOT}) {
    if (error.getMesg().contains(std::strerror(number))) return false;
  }
  return !error.getMesg().contains("write error") && !error.getMesg().contains("Shared library");
}

std::string damage_to(const casa::Table& table, const std::string& column) {
  const casa::Block<casa::String> parts = table.getPartNames(true);
  if (parts[0] == table.tableName()) return damage_to_plain(table, column);
  for (const casa::String& name : parts) {
    const casa::Table part(name, casa::TableLock(casa::TableLock::NoLocking));
    if (parts.size() == 1 || !is_last_cell_readable(part, column)) {
      return damage_to_plain(part, column);
    }
  }
  return "the column " + column + " cannot be read from one of its parts";
}

std::string damage_to(const std::filesystem::path& folder, const casa::AipsError& error) {
  const std::string text = error.what();
  const std::size_t name = text.rfind("/table.");
  const std::size_t start = text.find('/');
  if (name == std::string::npos) {
    return folder.string() + " cannot be opened (" + text + ")";
  }
  return text.substr(start, text.find_first_of(" :\n", name) - start) + " cannot be read";
}

}  // namespace skymodel::io::ms
