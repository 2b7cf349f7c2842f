#include "io/visibilities/ms/tables/records.hpp"

#include <casacore/tables/Tables/ArrayColumn.h>
#include <casacore/tables/Tables/Table.h>
#include <casacore/tables/Tables/TableRow.h>

#include "io/visibilities/ms/tables/casacore.hpp"

namespace skymodel::io::ms {
namespace {

casa::Table open_unlocked(const std::filesystem::path& folder) {
  require_usable_name(folder);
  return {folder.string(), casa::TableLock(casa::TableLock::NoLocking), casa::Table::Old};
}

void flatten(const casa::TableRecord& record, const std::string& prefix, Record& flat) {
  for (int field = 0; field < static_cast<int>(record.nfields()); ++field) {
    const std::string name = prefix + record.name(field).c_str();
    const casa::DataType type = record.dataType(field);
    if (type == casa::TpRecord) flatten(record.subRecord(field), name + "/", flat);
    if (type == casa::TpRecord || type == casa::TpTable) continue;
    const casa::DataType element = casa::asScalar(type);
    if (element == casa::TpString) {
      flat.texts[name] = texts_in(record, record.name(field));
    } else if (casa::isComplex(element)) {
      for (const casa::DComplex& value : record.toArrayDComplex(field))
        flat.numbers[name].push_back(value.real());
    } else if (element == casa::TpInt || casa::isReal(element)) {
      flat.numbers[name] = record.toArrayDouble(field).tovector();
    }
  }
}

}  // namespace

Record read_keywords(const std::filesystem::path& folder) {
  Record flat;
  flatten(open_unlocked(folder).keywordSet(), "", flat);
  return flat;
}

void read_records(const std::filesystem::path& folder,
                  const std::function<void(const Record&)>& take) {
  const casa::Table table = open_unlocked(folder);
  const casa::ROTableRow rows(table);
  for (casa::rownr_t row = 0; row < table.nrow(); ++row) {
    Record flat;
    flatten(rows.get(row), "", flat);
    take(flat);
  }
}

std::vector<long long> first_cell_shape(const std::filesystem::path& folder,
                                        const std::string& column) {
  const casa::Table table = open_unlocked(folder);
  const casa::IPosition shape = casa::TableColumn(table, column).shape(0);
  return {shape.begin(), shape.end()};
}

std::vector<float> read_first_cell(const std::filesystem::path& folder, const std::string& column) {
  const casa::Table table = open_unlocked(folder);
  const casa::TableColumn cells(table, column);
  if (cells.columnDesc().dataType() == casa::TpBool) {
    const casa::Array<bool> flags = casa::ArrayColumn<bool>(cells).get(0);
    return {flags.begin(), flags.end()};
  }
  std::vector<float> values(cells.shape(0).product());
  casa::Array<float> shared(cells.shape(0), values.data(), casa::SHARE);
  casa::ArrayColumn<float>(cells).get(0, shared);
  return values;
}

}  // namespace skymodel::io::ms
