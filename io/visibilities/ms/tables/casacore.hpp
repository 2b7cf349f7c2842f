#pragma once

#include <algorithm>

#include <casacore/casa/Arrays/Vector.h>
#include <casacore/casa/Exceptions/Error.h>
#include <casacore/tables/Tables/TableRecord.h>

#include "io/visibilities/ms/tables/table.hpp"

// Between casacore's types and plain ones.

namespace skymodel::io::ms {

namespace casa = casacore;

/// Readies casacore to open or make a table of this name, or throws.
void require_usable_name(const std::filesystem::path& folder);

/// False for the faults of the system, of a missing plugin, and of a column's type.
bool shows_damage(const casa::AipsError& error);
/// Says which of a table's files have a column that cannot be read.
std::string damage_to(const casa::Table& table, const std::string& column);
/// The same for a table that cannot be opened.
std::string damage_to(const std::filesystem::path& folder, const casa::AipsError& error);

/// With an axis of `rows` last, unless that is zero.
inline casa::IPosition position_of(const CellShape& shape, std::size_t rows = 0) {
  casa::IPosition position(shape.size() + (rows > 0 ? 1 : 0), static_cast<ssize_t>(rows));
  std::copy(shape.begin(), shape.end(), position.begin());
  return position;
}

inline casa::Vector<casa::String> strings_of(const std::vector<std::string>& texts) {
  casa::Vector<casa::String> strings(texts.size());
  std::copy(texts.begin(), texts.end(), strings.begin());
  return strings;
}

inline std::vector<std::string> texts_in(const casa::TableRecord& record, const std::string& name) {
  if (!record.isDefined(name)) return {};
  const casa::DataType type = casa::asScalar(record.dataType(name));
  std::vector<std::string> texts;
  if (type == casa::TpString) {
    for (const casa::String& text : record.toArrayString(name)) texts.push_back(text);
  } else if (type == casa::TpInt || type == casa::TpUInt) {
    for (const int number : record.toArrayInt(name)) texts.push_back(std::to_string(number));
  } else if (type == casa::TpFloat || type == casa::TpDouble) {
    for (const double number : record.toArrayDouble(name)) {
      texts.push_back(casa::String::toString(number));
    }
  } else if (record.dataType(name) == casa::TpBool) {
    texts.emplace_back(record.asBool(name) ? "true" : "false");
  }
  return texts;
}

}  // namespace skymodel::io::ms
