#include <algorithm>
#include <stdexcept>

#include <casacore/casa/Quanta/Quantum.h>
#include <casacore/casa/Quanta/Unit.h>
#include <casacore/tables/DataMan/DataManager.h>
#include <casacore/tables/DataMan/TiledStManAccessor.h>
#include <casacore/tables/Tables/ArrayColumn.h>
#include <casacore/tables/Tables/ColumnDesc.h>
#include <casacore/tables/Tables/RefRows.h>
#include <casacore/tables/Tables/ScalarColumn.h>
#include <casacore/tables/Tables/Table.h>

#include "io/visibilities/ms/tables/casacore.hpp"

namespace skymodel::io::ms {
namespace {

casa::RefRows references_to(IndexRange rows) {
  return {rows.first, rows.first + rows.count - 1};
}

bool is_plain(const casa::Table& table) {
  const casa::Block<casa::String> parts = table.getPartNames();
  return parts.size() == 1 && parts[0] == table.tableName();
}

void size_caches(const casa::Table& table, const std::string& column, std::size_t samples,
                 std::size_t most_bytes) {
  casa::ROTiledStManAccessor tiles(table, column, true);
  std::vector<unsigned> cubes;
  for (unsigned cube = 0; cube < tiles.nhypercubes(); ++cube) {
    if (!tiles.getHypercubeShape(cube).empty()) cubes.push_back(cube);
  }
  for (const unsigned cube : cubes) {
    const casa::IPosition& whole = tiles.getHypercubeShape(cube);
    const casa::IPosition& tile = tiles.getTileShape(cube);
    const std::size_t across = ((whole + tile - 1) / tile).getFirst(tile.size() - 1).product();
    // A flag is a bit on the disk, and a byte in the cache.
    const std::size_t bytes = std::max<std::size_t>(tiles.getBucketSize(cube), tile.product());
    const std::size_t room = most_bytes / cubes.size() / bytes;
    const std::size_t wanted = samples == 0 ? across : samples / tile.product() + 2 * across;
    // Tiles are visited in a cycle, so a cache that is too small for it is of no use at all.
    const std::size_t count = wanted <= room ? wanted : across <= room ? across : 1;
    tiles.setHypercubeCacheSize(cube, static_cast<unsigned>(count));
  }
}

}  // namespace

Column::Column(const casa::Table& table, const std::string& name)
    : name_(name), column_(std::make_shared<casa::TableColumn>(table, name)) {
  if (!is_plain(table)) return;
  const std::string type = table.findDataManager(name, true)->dataManagerType();
  tiled_by_rows_ = type == "TiledColumnStMan" || type == "TiledShapeStMan";
  const casa::ColumnDesc& description = column_->columnDesc();
  if (type == "StandardStMan" && (description.options() & casa::ColumnDesc::Direct) != 0) {
    direct_shape_.assign(description.shape().begin(), description.shape().end());
  }
}

template <typename Read>
auto Column::checked(Read read) const try {
  return read();
} catch (const casa::AipsError& error) {
  if (!shows_damage(error)) throw;
  throw Damage(damage_to(column_->table(), name_));
}

bool Column::holds_visibilities() const {
  const casa::ColumnDesc& description = column_->columnDesc();
  return description.isArray() && description.dataType() == casa::TpComplex &&
         (description.ndim() == 2 || description.ndim() <= 0);
}

bool Column::holds_text() const {
  return column_->columnDesc().dataType() == casa::TpString;
}

bool Column::has_fixed_shape() const {
  return column_->columnDesc().isFixedShape();
}

bool Column::is_stored() const {
  return column_->table().isColumnStored(name_);
}

std::vector<std::string> Column::keyword(const std::string& name, const std::string& field) const {
  const casa::TableRecord& keywords = column_->keywordSet();
  if (field.empty()) return texts_in(keywords, name);
  if (!keywords.isDefined(name) || keywords.dataType(name) != casa::TpRecord) return {};
  return texts_in(keywords.subRecord(name), field);
}

bool Column::has_keyword(const std::string& name, const std::string& field) const {
  const casa::TableRecord& keywords = column_->keywordSet();
  return keywords.isDefined(name) && keywords.dataType(name) == casa::TpRecord &&
         keywords.subRecord(name).isDefined(field);
}

std::optional<double> Column::quantity(const std::string& name, const std::string& field,
                                       const std::string& unit) const {
  if (!has_keyword(name, field)) return {};
  const casa::TableRecord& record = column_->keywordSet().subRecord(name).subRecord(field);
  return casa::Quantity(record.asDouble("value"), record.asString("unit")).getValue(unit, true);
}

double Column::factor_to(const std::string& unit) const {
  const std::vector<std::string> units = keyword("QuantumUnits");
  if (!keyword("VariableUnits").empty()) {
    throw std::runtime_error(name_ + " has VariableUnits, and must have one unit for all rows");
  }
  if (std::adjacent_find(units.begin(), units.end(), std::not_equal_to<>()) != units.end()) {
    throw std::runtime_error(name_ + " has several QuantumUnits, and must have one for all values");
  }
  if (units.empty() || units.front().empty() || units.front() == unit) return 1;
  const casa::UnitVal given = casa::Unit(units.front()).getValue();
  const casa::UnitVal wanted = casa::Unit(unit).getValue();
  if (given != wanted) {
    throw std::runtime_error(name_ + " is in " + units.front() + ", and must be in " + unit);
  }
  return given.getFac() / wanted.getFac();
}

bool Column::is_defined(std::size_t row) const {
  return checked([&] { return column_->isDefined(row); });
}

CellShape Column::shape(std::size_t row) const {
  if (!is_defined(row)) return {};
  const casa::IPosition axes = checked([&] { return column_->shape(row); });
  return {axes.begin(), axes.end()};
}

bool Column::has_shape(std::size_t row, const CellShape& shape) const {
  if (!direct_shape_.empty()) return shape == direct_shape_;
  return checked(
      [&] { return column_->isDefined(row) && column_->shape(row).isEqual(position_of(shape)); });
}

std::string Column::text(std::size_t row) const {
  return checked([&] { return column_->asString(row); });
}

std::vector<std::string> Column::texts(std::size_t row) const {
  if (!is_defined(row)) return {};
  const auto values = checked([&] { return casa::ArrayColumn<casa::String>(*column_)(row); });
  return {values.begin(), values.end()};
}

int Column::integer(std::size_t row) const {
  return checked([&] { return column_->asInt(row); });
}

std::vector<double> Column::numbers(std::size_t row) const {
  if (!is_defined(row)) return {};
  const auto as_doubles = [&](auto type) -> std::vector<double> {
    const auto values = casa::ArrayColumn<decltype(type)>(*column_)(row);
    return {values.begin(), values.end()};
  };
  const casa::ColumnDesc& description = column_->columnDesc();
  return checked([&] {
    if (description.isScalar()) return std::vector{column_->asdouble(row)};
    if (description.dataType() == casa::TpBool) return as_doubles(false);
    if (description.dataType() == casa::TpInt) return as_doubles(0);
    return description.dataType() == casa::TpFloat ? as_doubles(0.0F) : as_doubles(0.0);
  });
}

template <typename Value>
void Column::read(IndexRange rows, const CellShape& shape, Value* values) const {
  checked([&] {
    if (shape.empty()) {
      casa::Vector<Value> all(position_of(shape, rows.count), values, casa::SHARE);
      casa::ScalarColumn<Value>(*column_).getColumnCells(references_to(rows), all);
      return;
    }
    const casa::ArrayColumn<Value> cells(*column_);
    if (rows.count == 1) {
      casa::Array<Value> cell(position_of(shape), values, casa::SHARE);
      cells.get(rows.first, cell);
    } else if (tiled_by_rows_) {
      // For the other managers it is no faster, and the other tiled ones get it wrong.
      casa::Array<Value> all(position_of(shape, rows.count), values, casa::SHARE);
      cells.getColumnCells(references_to(rows), all);
    } else {
      // To make an array for each row would take longer than to copy most cells.
      casa::Array<Value> cell(position_of(shape));
      for (std::size_t row = 0; row < rows.count; ++row) {
        cells.get(rows.first + row, cell);
        std::copy_n(cell.data(), cell.size(), values + row * cell.size());
      }
    }
  });
}

template void Column::read(IndexRange, const CellShape&, bool*) const;
template void Column::read(IndexRange, const CellShape&, int*) const;
template void Column::read(IndexRange, const CellShape&, float*) const;
template void Column::read(IndexRange, const CellShape&, double*) const;
template void Column::read(IndexRange, const CellShape&, std::complex<float>*) const;

void Column::cache(std::size_t samples, std::size_t most_bytes) const {
  if (!tiled_by_rows_) return;
  checked([&] { size_caches(column_->table(), name_, samples, most_bytes); });
}

void Column::define(std::size_t row, const CellShape& shape) const {
  casa::ArrayColumnBase(*column_).setShape(row, position_of(shape));
}

template <typename Value>
void Column::write(IndexRange rows, const CellShape& shape, const Value* values) const {
  auto* const storage = const_cast<Value*>(values);
  if (shape.empty()) {
    const casa::Vector<Value> all(position_of(shape, rows.count), storage, casa::SHARE);
    casa::ScalarColumn<Value>(*column_).putColumnCells(references_to(rows), all);
    return;
  }
  const bool single = rows.count == 1;
  const casa::Array<Value> all(position_of(shape, single ? 0 : rows.count), storage, casa::SHARE);
  casa::ArrayColumn<Value> cells(*column_);
  single ? cells.put(rows.first, all) : cells.putColumnCells(references_to(rows), all);
}

template void Column::write(IndexRange, const CellShape&, const bool*) const;
template void Column::write(IndexRange, const CellShape&, const int*) const;
template void Column::write(IndexRange, const CellShape&, const float*) const;
template void Column::write(IndexRange, const CellShape&, const double*) const;
template void Column::write(IndexRange, const CellShape&, const std::complex<float>*) const;

void Column::put(std::size_t row, double value) const {
  if (column_->columnDesc().dataType() == casa::TpDouble) {
    column_->putScalar(row, value);
  } else {
    column_->putScalar(row, static_cast<int>(value));
  }
}

void Column::put(std::size_t row, const CellShape& shape, const std::vector<double>& values) const {
  const auto put_as = [&](auto type) {
    const std::vector<decltype(type)> converted(values.begin(), values.end());
    write({row, 1}, shape, converted.data());
  };
  const casa::DataType type = column_->columnDesc().dataType();
  if (type == casa::TpInt) return put_as(0);
  type == casa::TpComplex ? put_as(casa::Complex()) : put_as(0.0);
}

void Column::put(std::size_t row, const std::vector<std::string>& values) const {
  casa::ArrayColumn<casa::String>(*column_).put(row, strings_of(values));
}

void Column::put(std::size_t row, const std::string& value) const {
  if (column_->columnDesc().isScalar()) {
    column_->putScalar(row, casa::String(value));
  } else {
    const std::size_t count = has_fixed_shape() ? column_->shapeColumn().product() : 1;
    put(row, std::vector(count, value));
  }
}

void Column::set_keyword(const std::string& name, const std::vector<std::string>& values) const {
  casa::TableRecord& keywords = column_->rwKeywordSet();
  if (keywords.isDefined(name)) keywords.removeField(name);
  keywords.define(name, strings_of(values));
}

void Column::copy_keyword(const std::string& name, const Column& other) const {
  casa::TableRecord& keywords = column_->rwKeywordSet();
  const casa::TableRecord& others = other.column_->keywordSet();
  if (keywords.isDefined(name)) keywords.removeField(name);
  if (others.isDefined(name)) keywords.mergeField(others, name);
}

}  // namespace skymodel::io::ms
