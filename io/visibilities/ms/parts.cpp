#include "io/visibilities/ms/parts.hpp"

#include <cerrno>
#include <cstring>

#include <unistd.h>

#include "io/visibilities/ms/tables/reference.hpp"

namespace skymodel::io::ms {
namespace {

void require_writable(const std::filesystem::path& table) {
  if (access(table.c_str(), W_OK) == 0 && access((table / "table.dat").c_str(), W_OK) == 0) return;
  fail(ErrorKind::system, "cannot write to it: {}; the result has to go into a column of it",
       std::strerror(errno));
}

}  // namespace

void require_changeable(const std::filesystem::path& table) {
  if (read_reference(table).kind != Reference::Kind::plain) {
    fail(ErrorKind::unsupported, "its rows belong to another table; make a deep copy");
  }
  if (exists(table / "table.mf") || exists(table / "table.mfh5")) {
    fail(ErrorKind::unsupported,
         "it keeps all its columns in one file (casacore's MultiFile), which cannot be changed "
         "safely; make a deep copy with separate files");
  }
  require_writable(table);
  if (access((table / "table.lock").c_str(), W_OK) != 0 && errno != ENOENT) {
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
}

Parts::Parts(const std::filesystem::path& set, const OpenOptions& options) : set_(canonical(set)) {
  find(set_, 0);
  if (tables_.empty()) fail(ErrorKind::input, "it has no rows");
  if (options.locked_for_us) return;
  for (LockedTable& table : tables_) {
    at(table.folder, ErrorKind::input, [&] {
      if (options.to_write) require_changeable(table.folder);
      table.lock = std::make_unique<Lock>(table.folder, options.to_write);
    });
  }
  if (options.to_write) {
    Revision::recover(tables_);
    for (const std::filesystem::path& selection : selections_) {
      for (const auto& work : PendingFolder::left_in(selection))
        PendingFolder::remove(work.c_str());
    }
  }
  if (tables_.size() == 1) return;
  if (std::ranges::any_of(tables_, Revision::is_behind, &LockedTable::folder)) {
    fail(cause::damaged,
         "a run was killed while its result went into the parts; any subtract, add or predict on "
         "the set completes that first");
  }
  require_joinable();
}

void Parts::find(const std::filesystem::path& folder, int depth) {
  constexpr int deepest = 16;
  if (depth > deepest) fail(cause::damaged, "it is damaged: {} refers to itself", folder.string());
  const Reference reference = read_reference(folder);
  if (reference.kind == Reference::Kind::selection) selections_.push_back(folder);
  if (reference.kind == Reference::Kind::plain &&
      std::ranges::count(tables_, folder, &LockedTable::folder) == 0) {
    tables_.push_back({folder});
  }
  for (const std::filesystem::path& table : reference.tables) {
    if (!exists(table / "table.dat")) {
      fail(cause::missing, "its rows belong to {}, which is not there; were they moved apart?",
           table.string());
    }
    find(canonical(table), depth + 1);
  }
}

void Parts::require_joinable() const {
  const Table first = Table::open(tables_.front().folder);
  const auto require_all = [](const Table& having, const Table& lacking) {
    for (const std::string& column : having.column_names()) {
      if (lacking.has(column)) continue;
      fail(ErrorKind::input,
           "its part {} has the column {} and {} has not, so casacore cannot open the whole; write "
           "that column to each part that lacks it, or remove it from the others",
           having.folder().string(), column, lacking.folder().string());
    }
  };
  const LockedTable* empty = nullptr;
  for (const LockedTable& table : tables_) {
    const Table part = Table::open(table.folder);
    require_all(first, part);
    require_all(part, first);
    if (empty != nullptr && part.rows() > 0) {
      fail(ErrorKind::unsupported,
           "its part {} has no rows, and casacore cannot read those that follow; join the parts "
           "again without it",
           empty->folder.string());
    }
    if (part.rows() == 0) empty = &table;
  }
}

std::vector<std::filesystem::path> Parts::histories() const {
  std::vector<std::filesystem::path> folders;
  for (const LockedTable& table : tables_) {
    const auto folder = Table::open(table.folder).subtable("HISTORY");
    if (folder && std::ranges::count(folders, canonical(*folder)) == 0) {
      folders.push_back(canonical(*folder));
    }
  }
  return folders;
}

void Parts::require_showable(const std::string& column) const {
  for (const std::filesystem::path& selection : selections_) {
    at(selection, ErrorKind::system, [&] {
      const Reference reference = read_reference(selection);
      for (const auto& [shown, stored] : reference.columns) {
        if (shown == stored) continue;
        fail(ErrorKind::unsupported,
             "this reference table shows the column {} as {}, so it cannot be written through; "
             "give {}, or make a deep copy",
             stored, shown, reference.tables.front().string());
      }
      if (!reference.columns.contains(column)) require_writable(selection);
    });
  }
}

void Parts::show_column(const std::string& column) const {
  for (const std::filesystem::path& selection : selections_) {
    if (read_reference(selection).columns.contains(column)) continue;
    const PendingFolder work(selection);
    write_selection_with(selection, column, work.path() / "table.dat");
    replace_table_dat(selection, work.path() / "table.dat");
  }
}

RowMap::RowMap(const Parts& parts, const std::filesystem::path& folder) {
  const Reference reference = read_reference(folder);
  if (reference.kind == Reference::Kind::plain) {
    const auto part = std::ranges::find(parts.tables(), folder, &LockedTable::folder);
    append({static_cast<std::size_t>(part - parts.tables().begin()), 0},
           Table::open(folder).rows());
  }
  for (const std::filesystem::path& table : reference.tables) {
    const RowMap inner(parts, canonical(table));
    if (reference.kind == Reference::Kind::selection) {
      for (const std::size_t row : Table::open(folder).selected_rows()) {
        append(inner.place_of(row), 1);
      }
    } else {
      for (const Run& run : inner.runs_) append(run.start, run.rows.count);
    }
  }
}

void RowMap::append(Place start, std::size_t count) {
  if (count == 0) return;
  Run* const last = runs_.empty() ? nullptr : &runs_.back();
  if (last != nullptr && last->start.part == start.part &&
      last->start.row + last->rows.count == start.row) {
    last->rows.count += count;
  } else {
    runs_.push_back({{last != nullptr ? last->rows.end() : 0, count}, start});
  }
}

RowMap::Place RowMap::place_of(std::size_t row) const {
  const auto run =
      std::ranges::upper_bound(runs_, row, {}, [](const Run& it) { return it.rows.end(); });
  if (run == runs_.end()) fail(cause::damaged, "it is damaged: no part has its row {}", row);
  return {run->start.part, run->start.row + row - run->rows.first};
}

std::vector<IndexRange> RowMap::rows_in(std::size_t part) const {
  std::vector<IndexRange> rows;
  for (const Run& run : runs_) {
    if (run.start.part == part) rows.push_back({run.start.row, run.rows.count});
  }
  return rows;
}

std::vector<bool> RowMap::hidden_rows(std::size_t part, std::size_t all_rows) const {
  const std::vector<IndexRange> shown = rows_in(part);
  if (shown.size() == 1 && shown.front().count == all_rows) return {};
  std::vector<bool> hidden(all_rows, true);
  for (const auto [first, count] : shown) {
    std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(first), count, false);
  }
  if (std::ranges::none_of(hidden, std::identity())) hidden.clear();
  return hidden;
}

}  // namespace skymodel::io::ms
