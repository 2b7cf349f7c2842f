#include "io/visibilities/ms/tables/table.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

#include <casacore/casa/OS/Path.h>
#include <casacore/casa/Utilities/ValType.h>
#include <casacore/tables/DataMan/StandardStMan.h>
#include <casacore/tables/DataMan/TiledColumnStMan.h>
#include <casacore/tables/DataMan/TiledShapeStMan.h>
#include <casacore/tables/Tables/ArrColDesc.h>
#include <casacore/tables/Tables/ScaColDesc.h>
#include <casacore/tables/Tables/SetupNewTab.h>
#include <casacore/tables/Tables/Table.h>
#include <casacore/tables/Tables/TableAttr.h>
#include <casacore/tables/Tables/TableColumn.h>
#include <casacore/tables/Tables/TableDesc.h>

#include "io/visibilities/ms/tables/casacore.hpp"

namespace skymodel::io::ms {
namespace {

constexpr std::size_t tile_samples = 1 << 15;
constexpr std::size_t smallest_bucket = 1 << 15;

casa::IPosition tile_for(const CellShape& shape) {
  return position_of(shape, std::max<std::size_t>(tile_samples / samples_in(shape), 1));
}

/// Named so that no .casarc can map the tiles, which a full disk would turn into a crash.
casa::TSMOption cached_tiles() {
  return {casa::TSMOption::Cache};
}

casa::ColumnDesc description_of(const std::string& name, const ColumnKind& kind) {
  const auto of_type = [&](const auto& value) -> casa::ColumnDesc {
    using Value = std::decay_t<decltype(value)>;
    if (kind.axes == 0) return casa::ScalarColumnDesc<Value>(name);
    if (kind.shape.empty()) return casa::ArrayColumnDesc<Value>(name, kind.axes);
    return casa::ArrayColumnDesc<Value>(
        name, position_of(kind.shape),
        kind.tiled ? casa::ColumnDesc::FixedShape : casa::ColumnDesc::Direct);
  };
  // In the order of ValueType.
  const std::array<casa::ColumnDesc, 6> all = {
      of_type(false),         of_type(0), of_type(0.0F), of_type(0.0), of_type(casa::Complex()),
      of_type(casa::String())};
  casa::ColumnDesc description = all.at(static_cast<std::size_t>(kind.type));
  casa::TableRecord& keywords = description.rwKeywordSet();
  if (!kind.units.empty()) keywords.define("QuantumUnits", strings_of(kind.units));
  if (!kind.measure.empty()) {
    casa::TableRecord measure;
    measure.define("type", kind.measure);
    kind.frame.empty() ? measure.define("VarRefCol", kind.frame_column)
                       : measure.define("Ref", kind.frame);
    keywords.defineRecord("MEASINFO", measure);
  }
  return description;
}

}  // namespace

void require_usable_name(const std::filesystem::path& folder) {
  // casacore refuses to start without it, and batch jobs often have none.
  setenv("HOME", "/nonexistent", 0);
  const casa::String name = folder.string();
  if (casa::Path(name).expandedName() != name) {
    throw std::runtime_error("casacore takes the $ in this path for a variable; rename it");
  }
}

Table::Table(std::filesystem::path folder, std::shared_ptr<casa::Table> table)
    : folder_(std::move(folder)), table_(std::move(table)) {}

Table::Table(std::filesystem::path folder, bool scratch) : folder_(std::move(folder)) {
  require_usable_name(folder_);
  const casa::TableLock lock(scratch ? casa::TableLock::PermanentLocking
                                     : casa::TableLock::NoLocking);
  try {
    table_ = std::make_shared<casa::Table>(
        folder_.string(), lock, scratch ? casa::Table::Update : casa::Table::Old, cached_tiles());
  } catch (const casa::AipsError& error) {
    if (scratch || !shows_damage(error)) throw;
    throw Damage(damage_to(folder_, error));
  }
  if (scratch) table_->markForDelete();
}

Table Table::create(const std::filesystem::path& folder, const std::vector<NewColumns>& columns,
                    std::size_t rows) {
  require_usable_name(folder);
  casa::TableDesc description;
  for (const auto& [kind, names] : columns) {
    for (const std::string& name : names) description.addColumn(description_of(name, kind));
  }
  casa::SetupNewTable setup(folder.string(), description, casa::Table::NewNoReplace,
                            casa::StorageOption(casa::StorageOption::SepFile));
  setup.bindAll(casa::StandardStMan("StandardStMan", smallest_bucket));
  for (const auto& [kind, names] : columns) {
    for (const std::string& name : names) {
      if (!kind.tiled) continue;
      setup.bindColumn(name, casa::TiledColumnStMan("Tiled" + name, tile_for(kind.shape)));
    }
  }
  const auto table =
      std::make_shared<casa::Table>(setup, casa::TableLock(casa::TableLock::PermanentLocking), 0,
                                    false, casa::Table::LocalEndian, cached_tiles());
  table->markForDelete();
  table->addRow(rows);
  return {folder, table};
}

Table Table::open(const std::filesystem::path& folder) {
  return {folder, false};
}

Table Table::open_scratch(const std::filesystem::path& folder) {
  return {folder, true};
}

std::size_t Table::rows() const {
  return table_->nrow();
}

std::vector<std::string> Table::column_names() const {
  const casa::Vector<casa::String> names = table_->tableDesc().columnNames();
  return {names.begin(), names.end()};
}

bool Table::has(const std::string& column) const {
  return table_->tableDesc().isColumn(column);
}

Column Table::operator[](const std::string& column) const {
  if (!has(column)) {
    throw std::runtime_error(folder_.filename().string() + " has no column " + column);
  }
  return {*table_, column};
}

std::vector<Manager> Table::managers() const {
  std::vector<Manager> found;
  for (const std::string& column : column_names()) {
    const casa::DataManager& manager = *table_->findDataManager(column, true);
    auto known = std::find_if(found.begin(), found.end(),
                              [&](const Manager& it) { return it.number == manager.sequenceNr(); });
    if (known == found.end()) {
      known = found.insert(
          known, {manager.sequenceNr(), manager.dataManagerType(), manager.dataManagerName()});
    }
    known->columns.push_back(column);
  }
  return found;
}

std::vector<std::size_t> Table::selected_rows() const {
  const casa::Vector<casa::rownr_t> rows = table_->rowNumbers();
  return {rows.begin(), rows.end()};
}

std::vector<std::string> Table::keyword(const std::string& name) const {
  return texts_in(table_->keywordSet(), name);
}

bool Table::has_keyword(const std::string& name) const {
  return table_->keywordSet().isDefined(name);
}

std::optional<std::filesystem::path> Table::subtable(const std::string& name) const {
  const casa::TableRecord& keywords = table_->keywordSet();
  if (!keywords.isDefined(name) || keywords.dataType(name) != casa::TpTable) return {};
  std::filesystem::path folder = keywords.tableAttributes(name).name().c_str();
  if (!exists(folder / "table.dat")) return {};
  return folder;
}

void Table::set_keyword(const std::string& name, const std::string& value) {
  table_->rwKeywordSet().define(name, casa::String(value));
}

void Table::adopt(Table subtable) {
  const casa::Table table = *subtable.table_;
  subtable.close();
  table_->rwKeywordSet().defineTable(subtable.folder().filename().string(), table);
}

void Table::declare_measurement_set() {
  table_->rwKeywordSet().define("MS_VERSION", 2.0F);
  table_->tableInfo() = casa::TableInfo(casa::TableInfo::MEASUREMENTSET);
}

std::string Table::unused_manager_name(const std::string& stem) const {
  const std::vector<Manager> all = managers();
  for (int attempt = 1;; ++attempt) {
    std::string name = attempt == 1 ? stem : stem + "_" + std::to_string(attempt);
    if (!table_->tableDesc().isHypercolumn(name) &&
        std::none_of(all.begin(), all.end(), [&](const Manager& it) { return it.name == name; })) {
      return name;
    }
  }
}

Column Table::add_column(const std::string& name, const std::string& pattern,
                         const Storage& storage) {
  const std::string manager = unused_manager_name("skymodel");
  casa::ColumnDesc description =
      description_of(name, {storage.flags ? ValueType::boolean : ValueType::complex, 2});
  if (storage.fixed_shape) description.setShape(position_of(storage.shape), false);
  description.rwKeywordSet() = table_->tableDesc()[pattern].keywordSet();
  const auto add = [&](const casa::DataManager& kind) {
    description.dataManagerType() = kind.dataManagerType();
    description.dataManagerGroup() = manager;
    table_->addColumn(description, kind);
  };
  if (!storage.tiled) {
    add(casa::StandardStMan(manager, smallest_bucket));
  } else if (storage.fixed_shape) {
    add(casa::TiledColumnStMan(manager, tile_for(storage.shape)));
  } else {
    add(casa::TiledShapeStMan(manager, tile_for(storage.shape)));
  }
  return (*this)[name];
}

void Table::remove_manager(const Manager& old, const std::vector<std::string>& columns,
                           const Table& original, const std::function<void()>& before_removal) {
  const std::string prefix = "SKYMODEL_MOVED_";
  if (!columns.empty()) {
    const casa::TableDesc actual = table_->actualTableDesc();
    const std::string manager = unused_manager_name("StandardStMan");
    casa::TableDesc copies;
    std::size_t row_bytes = 0;
    for (const std::string& column : columns) {
      casa::ColumnDesc& copy = copies.addColumn(actual[column], prefix + column);
      copy.dataManagerType() = "StandardStMan";
      copy.dataManagerGroup() = manager;
      const bool direct = copy.isArray() && (copy.options() & casa::ColumnDesc::Direct) != 0;
      const std::size_t value_bytes = casa::ValType::getTypeSize(copy.dataType());
      row_bytes += copy.maxLength() + value_bytes * (direct ? copy.shape().product() : 1);
    }
    const auto bucket = static_cast<int>(std::max(smallest_bucket, 4 * row_bytes));
    table_->addColumn(copies, casa::StandardStMan(manager, bucket));
    std::vector<std::pair<casa::TableColumn, casa::TableColumn>> pairs;
    pairs.reserve(columns.size());
    for (const std::string& column : columns) {
      pairs.emplace_back(casa::TableColumn(*original.table_, column),
                         casa::TableColumn(*table_, prefix + column));
    }
    try {
      for (std::size_t row = 0; row < rows(); ++row) {
        for (auto& [from, to] : pairs) {
          if (from.isDefined(row)) to.put(row, from);
        }
      }
    } catch (const casa::AipsError& error) {
      if (!shows_damage(error)) throw;
      throw Damage(damage_to(*original.table_, columns.front()));
    }
  }

  before_removal();
  table_->removeColumn(strings_of(old.columns));
  // casacore would keep the definition, which would then claim the columns that take these names.
  if (table_->tableDesc().isHypercolumn(old.name)) {
    const_cast<casa::TableDesc&>(table_->tableDesc()).removeHypercolumnDesc(old.name);
  }
  for (const std::string& column : columns) rename_column(prefix + column, column);
}

void Table::rename_column(const std::string& old_name, const std::string& new_name) {
  table_->renameColumn(new_name, old_name);
}

std::size_t Table::add_row() {
  table_->addRow(1, true);
  return rows() - 1;
}

void Table::flush() {
  table_->rwKeywordSet();
  table_->flush();
}

void Table::close() {
  flush();
  table_->unmarkForDelete();
  table_.reset();
}

}  // namespace skymodel::io::ms
