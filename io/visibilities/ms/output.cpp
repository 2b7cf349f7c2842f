#include "io/visibilities/ms/output.hpp"

#include <cctype>
#include <chrono>

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "io/visibilities/ms/failure.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {
namespace {

/// The result's name in the draft, while the old column has the real one.
constexpr const char* unfinished_name = "SKYMODEL_UNFINISHED";

/// casacore keeps an index of a tiled column's changes of shape in memory, and the time that it
/// takes to build grows as their square.
constexpr std::size_t most_tiled_shape_changes = 200'000;

/// Optional columns of the standard, which other programs would look for under these names.
constexpr std::array<std::string_view, 15> standard_names = {
    "ANTENNA3",       "BASELINE_REFERENCE", "CORRECTED_WEIGHT_SPECTRUM",
    "FEED3",          "FLOAT_DATA",         "IMAGING_WEIGHT",
    "LAG_DATA",       "PHASE_ID",           "PULSAR_BIN",
    "PULSAR_GATE_ID", "SIGMA_SPECTRUM",     "TIME_EXTRA_PREC",
    "UVW2",           "VIDEO_POINT",        "WEIGHT_SPECTRUM"};

bool is_plain_name(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, plain);
}

Manager manager_of(const Table& table, const std::string& column) {
  std::vector<Manager> all = table.managers();
  return *std::ranges::find_if(
      all, [&](const Manager& it) { return std::ranges::count(it.columns, column) > 0; });
}

/// In the Modified Julian seconds of a Measurement Set.
double time_now() {
  constexpr double unix_epoch = 40587 * seconds_in_a_day;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return unix_epoch + std::chrono::duration<double>(now).count();
}

void check_column(const Table& set, const Header& header, const Destination& destination) {
  const std::string& name = destination.column;
  const bool exists = set.has(name);
  if (exists ? std::ranges::count(header.description.columns, name) == 0
             : std::ranges::count(standard_names, name) > 0 || name.starts_with("SKYMODEL_")) {
    fail(ErrorKind::input, "the column {} is not for visibilities; give another --output-column",
         quote(name));
  }
  if (!exists) {
    if (is_plain_name(name)) return;
    fail(ErrorKind::usage,
         "{} cannot name a column: use letters, digits and underscores, and no digit first",
         quote(name));
  }
  if (!destination.overwrite) {
    fail(cause::exists,
         "the column {} exists; give --force to overwrite its selected rows (the others are kept), "
         "or another --output-column",
         name);
  }
  const std::string type = manager_of(set, name).type;
  if (!set[name].is_stored()) {
    fail(ErrorKind::unsupported,
         "the column {} is computed by {}, and cannot be replaced; write to a new column", name,
         type);
  }
  if (name == header.description.column && type == "DyscoStMan") {
    fail(
        ErrorKind::unsupported,
        "--in-place is refused for {}, since its Dysco compression is lossy; write to a new column",
        name);
  }
}

/// Of the new column, and of those that must move out of the old one's files.
std::size_t bytes_needed(const Table& set, const Header& header, const std::string& column) {
  std::size_t bytes = header.all_samples * sizeof(std::complex<float>);
  if (!set.has(column)) return bytes;
  const Manager manager = manager_of(set, column);
  for (const std::filesystem::path& file : files_of(set.folder(), {manager.number})) {
    // It could be removed, but the owner made it read-only to keep it.
    if (access(file.c_str(), W_OK) != 0) {
      fail(ErrorKind::system, "cannot replace {}: its file {} is read-only", column,
           file.filename().string());
    }
    if (manager.columns.size() > 1) bytes += file_size(file);
  }
  return bytes;
}

}  // namespace

void check_destination(const Table& set, const Header& header, const Destination& destination) {
  check_column(set, header, destination);
  const std::size_t bytes = bytes_needed(set, header, destination.column);
  std::error_code unknown;
  const auto disk = std::filesystem::space(set.folder(), unknown);
  if (!unknown && disk.capacity > 0 && disk.available < bytes) {
    fail(cause::no_space, "no space left on the disk: {} needs {:.4g} MB and {:.4g} MB is free",
         destination.column, static_cast<double>(bytes) / 1e6,
         static_cast<double>(disk.available) / 1e6);
  }
}

Output::Output(const Table& set, const Header& header, Locks locks, const Destination& destination,
               const std::vector<std::string>& history, CachePlan cache)
    : header_(header), destination_(destination), set_(set.folder(), locks.set) {
  if (!destination.model_only) record_ = header.record;
  record_.insert(record_.end(), history.begin(), history.end());

  if (set.has(destination.column)) {
    replaced_ = manager_of(set, destination.column);
    kept_record_ = read_record(set[destination.column], header.history);
  }
  if (locks.history != nullptr) {
    history_.emplace(*set.subtable("HISTORY"), *locks.history);
    draft_history(history);
  }
  add_column(cache);
}

std::vector<std::string> Output::other_columns() const {
  std::vector<std::string> columns = replaced_->columns;
  std::erase(columns, destination_.column);
  return columns;
}

void Output::draft_history(const std::vector<std::string>& entries) {
  Table& table = history_->draft();
  // A row cannot be added to old files safely.
  for (const Manager& manager : table.managers())
    history_->remove_manager(manager, manager.columns);
  const std::size_t row = table.add_row();
  const auto put = [&](const std::string& column, const auto& value) {
    if (table.has(column)) table[column].put(row, value);
  };
  put("TIME", time_now());
  put("OBSERVATION_ID", -1.0);
  put("PRIORITY", "NORMAL");
  put("APPLICATION", "skymodel");
  put("ORIGIN", "skymodel " SKYMODEL_VERSION);
  put("APP_PARAMS", "");
  put("CLI_COMMAND", "");
  // One line, which does not pass for a record of every column.
  std::string message = fmt::format("{} from {}: {}", destination_.column,
                                    header_.description.column, fmt::join(entries, " "));
  std::ranges::replace(message, '\n', ' ');
  put("MESSAGE", message);
  history_->seal();
}

void Output::add_column(CachePlan cache) {
  Table& table = set_.draft();
  const std::string& source = header_.description.column;
  source_ = table[source];
  if (replaced_ && (destination_.model_only || destination_.column != source))
    old_ = table[destination_.column];

  std::vector<CellShape> shapes;
  std::size_t largest = 0;
  for (std::size_t setup = 0; setup < header_.description.setups.size(); ++setup) {
    shapes.push_back(header_.shape(setup));
    if (header_.samples(setup) > header_.samples(largest)) largest = setup;
  }
  const Storage storage = {.fixed_shape = header_.shape_changes == 0 && source_->has_fixed_shape(),
                           .tiled = header_.shape_changes <= most_tiled_shape_changes,
                           .shape = shapes[largest]};
  result_ = replaced_ ? table.add_column(unfinished_name, destination_.column, storage)
                      : table.add_column(destination_.column, source, storage);
  if (!storage.fixed_shape) {
    // In the order of the rows, which then becomes that of the tiles.
    const Column setup_ids = table["DATA_DESC_ID"];
    in_ranges(table, [&](IndexRange rows) {
      for (std::size_t row = rows.first; const int id : scalars<int>(setup_ids, rows)) {
        result_->define(row++, shapes[header_.setup_of.at(id)]);
      }
    });
  }
  result_->cache(cache.samples, cache.most_bytes);
  if (old_) old_->cache(cache.samples, cache.most_bytes);
}

void Output::require_data(const Block& block) const {
  if (destination_.model_only || source_->has_fixed_shape()) return;
  const std::size_t width = header_.samples(block.extent.setup);
  for (std::size_t index = 0; index < block.extent.rows; ++index) {
    if (block.selected[index] == 0 || source_->is_defined(block.row_numbers[index])) continue;
    if (std::ranges::count(std::span(&block.flags[index * width], width), 0) == 0) continue;
    fail(ErrorKind::input,
         "{}: row {} has no value, and is not flagged; give another --data-column, or select rows "
         "that have one",
         source_->name(), block.row_numbers[index]);
  }
}

void Output::write_rows(const Block& block) {
  const CellShape shape = header_.shape(block.extent.setup);
  const std::size_t width = header_.samples(block.extent.setup);
  const auto& samples = std::get<std::vector<std::complex<float>>>(block.data);
  in_runs(
      block.row_numbers,
      [&](std::size_t index) {
        return old_ && block.selected[index] == 0 &&
               require_shape(*old_, block.row_numbers[index], shape);
      },
      [&](std::size_t index, IndexRange rows, bool keep) {
        if (!keep) return result_->write(rows, shape, &samples[index * width]);
        kept_.resize(rows.count * width);
        old_->read(rows, shape, kept_.data());
        result_->write(rows, shape, kept_.data());
        kept_rows_ = true;
      });
}

void Output::write(const Block& block) {
  at_set(destination_.path, ErrorKind::system, [&] {
    require_data(block);
    write_rows(block);
    set_.start_flush();
  });
}

void Output::finish() {
  at_set(destination_.path, ErrorKind::system, [&] {
    // A prediction's entries say which rows they replace. In place, the two records are one.
    if (kept_rows_ && destination_.model_only) {
      record_.insert(record_.begin(), kept_record_.begin(), kept_record_.end());
    } else if (kept_rows_ && destination_.column != header_.description.column) {
      record_ = with_kept_rows(record_, kept_record_);
    }
    write_record(*result_, record_);
    source_ = old_ = result_ = std::nullopt;
    if (replaced_) {
      set_.remove_manager(*replaced_, other_columns());
      set_.draft().rename_column(unfinished_name, destination_.column);
    }
    set_.seal();
    set_.commit();
    if (history_) history_->commit();
  });
}

}  // namespace skymodel::io::ms
