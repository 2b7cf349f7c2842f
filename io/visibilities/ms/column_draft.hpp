#pragma once

#include <map>

#include "io/visibilities/ms/flag_draft.hpp"
#include "io/visibilities/ms/parts.hpp"
#include "io/visibilities/ms/reader.hpp"

namespace skymodel::io::ms {

/// What all the parts of a set are to get.
struct ColumnRequest {
  const Header& header;
  Destination destination;
  std::vector<std::string> history;
  CachePlan cache;
};

Manager manager_of(const Table& table, const std::string& column);

/// The result's column, its record and any new flags, in a Revision of one plain table.
class ColumnDraft {
 public:
  ColumnDraft(const ColumnRequest& request, const LockedTable& table, const RowMap& map,
              std::size_t part);

  /// Takes the block's rows from `first` on, which are `rows` of this table.
  void write(const Block& block, std::size_t first, std::span<const std::size_t> rows);
  /// Whether write() has had every row that the set shows.
  bool is_written() const { return unwritten_ == 0; }

  /// Fills the other rows, and seals the revision. A second call does nothing.
  void seal();
  Revision& revision() { return revision_; }

 private:
  using Sample = std::complex<float>;

  void add_column(bool in_order);
  void visit_shapes(const std::function<void(std::size_t, const CellShape&)>& visit) const;
  void require_data(const Block& block, std::size_t first, std::span<const std::size_t> rows) const;
  void copy(const Column& from, IndexRange rows, const CellShape& shape);
  void fill(std::size_t row, const CellShape& shape);
  /// For a reference table's parent. `record` then speaks of those rows too.
  void write_hidden_rows(Record& record);
  Record record() const;

  const ColumnRequest& request_;
  const Destination& destination_ = request_.destination;
  Revision revision_;
  std::vector<bool> hidden_;  ///< As RowMap gives them.
  std::size_t unwritten_ = 0;
  /// The names in the draft of the columns that are to replace old ones.
  std::map<std::string, std::string> replacements_;

  std::optional<Column> source_;
  std::optional<Column> old_;
  std::optional<Column> result_;
  std::optional<FlagDraft> flags_;
  bool kept_rows_ = false;
  std::vector<Sample> samples_;
  std::map<int, std::vector<Sample>> fills_;  ///< Of one channel, by DATA_DESC_ID.
};

}  // namespace skymodel::io::ms
