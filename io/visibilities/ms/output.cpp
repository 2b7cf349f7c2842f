#include "io/visibilities/ms/output.hpp"

#include <chrono>

#include <fmt/format.h>

namespace skymodel::io::ms {
namespace {

/// In the Modified Julian seconds of a Measurement Set.
double time_now() {
  constexpr double unix_epoch = 40587 * seconds_in_a_day;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return unix_epoch + std::chrono::duration<double>(now).count();
}

}  // namespace

void add_history_row(Table& table, const std::string& message, const std::string& command_line) {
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
  put("CLI_COMMAND", command_line);
  put("MESSAGE", message);
}

Output::Output(const Parts& parts, std::span<const LockedTable> histories, ColumnRequest request)
    : parts_(parts), map_(parts), request_(std::move(request)), drafts_(parts.tables().size()) {
  for (const LockedTable& table : histories) draft_history(table);
  in_part(0, [](ColumnDraft&) {});
}

void Output::draft_history(const LockedTable& table) {
  Revision& revision = histories_.emplace_back(table);
  // A row cannot be added to old files safely.
  for (const Manager& manager : revision.draft().managers()) {
    revision.remove_manager(manager, manager.columns);
  }
  // One line, which does not pass for a record of every column.
  std::string message =
      fmt::format("{} from {}: {}", request_.destination.column, request_.header.description.column,
                  fmt::join(request_.history, " "));
  std::ranges::replace(message, '\n', ' ');
  add_history_row(revision.draft(), message, request_.destination.command_line);
  revision.seal();
}

void Output::in_part(std::size_t part, const std::function<void(ColumnDraft&)>& work) {
  const LockedTable& table = parts_.tables()[part];
  parts_.at(table.folder, ErrorKind::system, [&] {
    if (!drafts_[part]) drafts_[part] = std::make_unique<ColumnDraft>(request_, table, map_, part);
    work(*drafts_[part]);
  });
}

void Output::write(const Block& block) {
  at_set(request_.destination.path, ErrorKind::system, [&] {
    std::vector<std::size_t> rows;
    for (std::size_t first = 0; first < block.extent.rows; first += rows.size()) {
      const std::size_t part = map_.place_of(block.row_numbers[first]).part;
      rows.clear();
      for (const std::size_t row : std::span(block.row_numbers).subspan(first)) {
        const RowMap::Place place = map_.place_of(row);
        if (place.part != part) break;
        rows.push_back(place.row);
      }
      in_part(part, [&](ColumnDraft& draft) {
        draft.write(block, first, rows);
        if (draft.is_written() && drafts_.size() > 1) draft.seal();
      });
    }
  });
}

void Output::finish() {
  at_set(request_.destination.path, ErrorKind::system, [&] {
    std::vector<Revision*> revisions;
    for (std::size_t part = 0; part < drafts_.size(); ++part) {
      in_part(part, &ColumnDraft::seal);
      revisions.push_back(&drafts_[part]->revision());
    }
    parts_.show_column(request_.destination.column);
    Revision::commit(revisions);
    for (Revision& history : histories_) Revision::commit(std::array{&history});
  });
}

}  // namespace skymodel::io::ms
