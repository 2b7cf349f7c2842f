#include "io/visibilities/ms/column_draft.hpp"

#include "core/sky/polarisation.hpp"

namespace skymodel::io::ms {
namespace {

/// The result's name in the draft, while the old column has the real one.
constexpr const char* unfinished_name = "SKYMODEL_UNFINISHED";

/// casacore keeps an index of a tiled column's changes of shape in memory, and the time that it
/// takes to build grows as their square.
constexpr std::size_t most_tiled_shape_changes = 200'000;

}  // namespace

Manager manager_of(const Table& table, const std::string& column) {
  std::vector<Manager> all = table.managers();
  return *std::ranges::find_if(
      all, [&](const Manager& it) { return std::ranges::count(it.columns, column) > 0; });
}

ColumnDraft::ColumnDraft(const ColumnRequest& request, const LockedTable& table, const RowMap& map,
                         std::size_t part)
    : request_(request),
      revision_(table),
      hidden_(map.hidden_rows(part, revision_.original().rows())),
      source_(revision_.original()[request.header.description.column]) {
  const Table& original = revision_.original();
  if (original.has(destination_.column)) {
    replacements_[destination_.column] = unfinished_name;
    old_ = original[destination_.column];
  }
  const std::vector<IndexRange> rows = map.rows_in(part);
  for (const IndexRange& run : rows) unwritten_ += run.count;
  add_column(std::ranges::is_sorted(rows, {}, &IndexRange::first));
}

/// A hidden row has no shape if it has neither data nor flags.
void ColumnDraft::visit_shapes(
    const std::function<void(std::size_t, const CellShape&)>& visit) const {
  const Table& table = revision_.original();
  const Header& header = request_.header;
  std::vector<CellShape> shapes(header.description.setups.size());
  for (std::size_t setup = 0; setup < shapes.size(); ++setup) shapes[setup] = header.shape(setup);
  const Column setup_ids = table["DATA_DESC_ID"];
  const Column flags = table["FLAG"];
  in_ranges(table, [&](IndexRange rows) {
    for (std::size_t row = rows.first; const int id : scalars<int>(setup_ids, rows)) {
      if (hidden_.empty() || !hidden_[row]) {
        visit(row, shapes[header.setup_of.at(id)]);
      } else if (const Column& pattern = source_->is_defined(row) ? *source_ : flags;
                 pattern.is_defined(row)) {
        visit(row, pattern.shape(row));
      }
      ++row;
    }
  });
}

void ColumnDraft::add_column(bool in_order) {
  Storage storage = {.fixed_shape = source_->has_fixed_shape(), .shape = request_.header.shape(0)};
  CellShape previous;
  std::size_t changes = 0;
  visit_shapes([&](std::size_t, const CellShape& shape) {
    if (shape == previous) return;
    if (previous.empty() || samples_in(shape) > samples_in(storage.shape)) storage.shape = shape;
    changes += previous.empty() ? 0 : 1;
    previous = shape;
  });
  storage.fixed_shape = storage.fixed_shape && changes == 0;
  storage.tiled = changes <= most_tiled_shape_changes;

  Table& draft = revision_.draft();
  result_ = old_ ? draft.add_column(unfinished_name, destination_.column, storage)
                 : draft.add_column(destination_.column, source_->name(), storage);
  // These say how the values were corrected, so they go with the values.
  for (const char* keyword : {"LOFAR_APPLIED_BEAM_MODE", "LOFAR_APPLIED_BEAM_DIR"})
    result_->copy_keyword(keyword, *source_);
  // In the order of the rows, which then becomes that of the tiles.
  if (!storage.fixed_shape) {
    visit_shapes([&](std::size_t row, const CellShape& shape) { result_->define(row, shape); });
  }

  // A sorted reference table comes back to each tile many times.
  const CachePlan& cache = request_.cache;
  const std::size_t samples = in_order ? cache.samples : cache.most_bytes / sizeof(Sample) / 2;
  result_->cache(samples, cache.most_bytes);
  if (old_) old_->cache(samples, cache.most_bytes);
  if (!destination_.reflagged) return;
  replacements_["FLAG"] = FlagDraft::unfinished_name;
  flags_.emplace(revision_, storage, samples, cache.most_bytes);
}

void ColumnDraft::require_data(const Block& block, std::size_t first,
                               std::span<const std::size_t> rows) const {
  if (destination_.model_only || source_->has_fixed_shape()) return;
  const std::size_t width = request_.header.samples(block.extent.setup);
  for (std::size_t index = first; index < first + rows.size(); ++index) {
    if (block.selected[index] == 0 || source_->is_defined(rows[index - first])) continue;
    if (std::ranges::count(std::span(&block.flags[index * width], width), 0) == 0) continue;
    fail(ErrorKind::input,
         "{}: row {} has no value, and is not flagged; give another --data-column, or select rows "
         "that have one",
         source_->name(), rows[index - first]);
  }
}

void ColumnDraft::copy(const Column& from, IndexRange rows, const CellShape& shape) {
  samples_.resize(rows.count * samples_in(shape));
  from.read(rows, shape, samples_.data());
  result_->write(rows, shape, samples_.data());
}

void ColumnDraft::fill(std::size_t row, const CellShape& shape) {
  samples_.assign(samples_in(shape), 0);
  if (destination_.model_only && destination_.fill) {
    const int id = revision_.original()["DATA_DESC_ID"].integer(row);
    std::vector<Sample>& channel = fills_[id];
    if (channel.empty()) {
      for (const Correlation it : correlations_of(Table::open(revision_.table()), id)) {
        channel.emplace_back(carries_intensity(it) ? static_cast<float>(*destination_.fill) : 0);
      }
    }
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      samples_[index] = channel.at(index % shape[0]);
    }
  }
  result_->write({row, 1}, shape, samples_.data());
}

void ColumnDraft::write(const Block& block, std::size_t first, std::span<const std::size_t> rows) {
  enum class From { result, old_column, filling };

  require_data(block, first, rows);
  const CellShape shape = request_.header.shape(block.extent.setup);
  const std::size_t width = samples_in(shape);
  const auto& samples = std::get<std::vector<Sample>>(block.data);
  const bool block_has_old = !destination_.model_only && destination_.column == source_->name();
  in_runs(
      rows,
      [&](std::size_t index) {
        if (block.selected[first + index] != 0 || block_has_old) return From::result;
        if (old_ && require_shape(*old_, rows[index], shape)) return From::old_column;
        return destination_.model_only && destination_.fill ? From::filling : From::result;
      },
      [&](std::size_t index, IndexRange run, From from) {
        if (from == From::result) {
          result_->write(run, shape, &samples[(first + index) * width]);
        } else if (from == From::old_column) {
          copy(*old_, run, shape);
          kept_rows_ = true;
        } else {
          for (std::size_t row = run.first; row < run.end(); ++row) fill(row, shape);
        }
      });
  if (flags_) flags_->write(block, first, rows, shape);
  unwritten_ -= rows.size();
  revision_.start_flush();
}

Record ColumnDraft::record() const {
  const HistoryTable& history = request_.header.history;
  Record record;
  if (!destination_.model_only) {
    record = read_record(*source_, history);
  } else if (kept_rows_) {
    // A prediction's entries say which rows they replace.
    record = read_record(*old_, history);
  }
  record.insert(record.end(), request_.history.begin(), request_.history.end());
  if (!kept_rows_ || destination_.model_only) return record;
  return with_kept_rows(record, read_record(*old_, history));
}

void ColumnDraft::write_hidden_rows(Record& record) {
  std::set<const Column*> origins;  // Null for the fill.
  for (std::size_t row = 0; row < hidden_.size(); ++row) {
    if (!hidden_[row] || !result_->is_defined(row)) continue;
    const CellShape shape = result_->shape(row);
    const Column* from = nullptr;
    if (old_ && require_shape(*old_, row, shape)) {
      from = &*old_;
    } else if (!destination_.model_only && source_->is_defined(row)) {
      from = &*source_;
    }
    from != nullptr ? copy(*from, {row, 1}, shape) : fill(row, shape);
    origins.insert(from);
  }
  for (const Column* from : origins) {
    record = with_other_rows(
        record, from != nullptr ? read_record(*from, request_.header.history) : Record());
  }
}

void ColumnDraft::seal() {
  if (!result_) return;
  Record entries = record();
  write_hidden_rows(entries);
  write_record(*result_, entries);
  source_ = old_ = result_ = std::nullopt;
  flags_.reset();
  const auto is_replaced = [&](const std::string& it) { return replacements_.contains(it); };
  for (const Manager& manager : revision_.original().managers()) {
    std::vector<std::string> others = manager.columns;
    if (std::erase_if(others, is_replaced) > 0) revision_.remove_manager(manager, others);
  }
  for (const auto& [name, unfinished] : replacements_)
    revision_.draft().rename_column(unfinished, name);
  revision_.seal();
}

}  // namespace skymodel::io::ms
