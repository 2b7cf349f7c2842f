#pragma once

#include "io/visibilities/ms/reader.hpp"
#include "io/visibilities/ms/revision.hpp"

namespace skymodel::io::ms {

/// Throws unless the result may go to `destination`.
void check_destination(const Table& set, const Header& header, const Destination& destination);

/// Writes a column of a Measurement Set, with its record, and a row of HISTORY.
class Output : public BlockSink {
 public:
  struct Locks {
    const Lock& set;
    const Lock* history;  ///< Null if the set has no HISTORY.
  };

  Output(const Table& set, const Header& header, Locks locks, const Destination& destination,
         const std::vector<std::string>& history, CachePlan cache);

  void write(const Block& block) override;
  void finish() override;
  PendingOutput pending() override { return {set_.draft().folder()}; }

 private:
  void add_column(CachePlan cache);
  void draft_history(const std::vector<std::string>& entries);
  void require_data(const Block& block) const;
  void write_rows(const Block& block);
  std::vector<std::string> other_columns() const;

  const Header& header_;
  Destination destination_;
  Record record_;
  Record kept_record_;  ///< Of the column that has the name now.
  Revision set_;
  std::optional<Revision> history_;
  std::optional<Manager> replaced_;  ///< That column's manager.

  // Of the draft, so that no object is shared with the reader's thread.
  std::optional<Column> source_;
  std::optional<Column> old_;  ///< Empty in place, where a block already has its old values.
  std::optional<Column> result_;
  bool kept_rows_ = false;
  std::vector<std::complex<float>> kept_;
};

}  // namespace skymodel::io::ms
