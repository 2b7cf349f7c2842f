#pragma once

#include <deque>

#include "io/visibilities/ms/column_draft.hpp"

namespace skymodel::io::ms {

/// Adds a row to a HISTORY table.
void add_history_row(Table& table, const std::string& message, const std::string& command_line);

/// Writes a column to every part of a Measurement Set, and a row to each HISTORY.
class Output : public BlockSink {
 public:
  Output(const Parts& parts, std::span<const LockedTable> histories, ColumnRequest request);

  void write(const Block& block) override;
  void finish() override;
  PendingOutput pending() override { return {drafts_.front()->revision().work_folder()}; }

 private:
  void draft_history(const LockedTable& table);
  /// Parts are begun late and sealed early, so that few have files open and tiles in memory.
  void in_part(std::size_t part, const std::function<void(ColumnDraft&)>& work);

  const Parts& parts_;
  RowMap map_;
  ColumnRequest request_;
  std::vector<std::unique_ptr<ColumnDraft>> drafts_;
  std::deque<Revision> histories_;
};

}  // namespace skymodel::io::ms
