#pragma once

#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {

/// What casacore may keep of each column of samples.
struct CachePlan {
  std::size_t samples = 0;
  std::size_t most_bytes = 0;
};

/// Reads a stretch of adjacent rows as one block for each setup in it, so that setups may alternate
/// row by row and still give large blocks.
class Reader {
 public:
  Reader(const Table& set, const Header& header);

  void survey(IndexRange rows, const std::function<void(const RowLabel&)>& visit,
              bool with_uvw) const;

  /// Sizes the blocks and the caches. Returns what the sink's columns may cache.
  CachePlan plan(std::size_t memory, std::size_t preferred);

  /// After plan(): the rows of a stretch, as far as a few copies of them fit in `memory`.
  std::size_t usual_rows(std::size_t memory) const;

  void read_only(RowQueue rows) { unpaged_ = std::move(rows); }
  bool read(Block& block);

 private:
  /// The small columns of some adjacent rows. A stretch lies within one page.
  struct Page {
    std::size_t end() const { return first_row + labels.size(); }

    std::size_t first_row = 0;
    std::vector<RowLabel> labels;
    std::vector<std::uint8_t> flagged;
  };

  std::vector<double> uvw_of(IndexRange rows) const;
  std::vector<RowLabel> labels_of(IndexRange rows, bool with_uvw) const;
  void next_page();
  void next_stretch();
  void read_labels(Block& block) const;
  void read_samples(Block& block) const;
  void read_weights(Block& block) const;
  void read_flags(Block& block) const;

  const Table& set_;
  const Header& header_;
  Column setup_ids_ = set_["DATA_DESC_ID"];
  Column field_ids_ = set_["FIELD_ID"];
  Column first_antennas_ = set_[header_.antennas_swapped ? "ANTENNA2" : "ANTENNA1"];
  Column second_antennas_ = set_[header_.antennas_swapped ? "ANTENNA1" : "ANTENNA2"];
  Column times_ = set_["TIME"];
  Column intervals_ = set_["INTERVAL"];
  Column uvw_ = set_["UVW"];
  Column data_ = set_[header_.description.column];
  Column flags_ = set_["FLAG"];
  Column row_flags_ = set_["FLAG_ROW"];
  Column weights_ = set_["WEIGHT"];
  std::optional<Column> weight_spectra_;
  std::optional<Column> model_;
  double to_metres_ = uvw_.factor_to("m");
  double to_days_ = times_.factor_to("s") / seconds_in_a_day;
  std::optional<double> ahead_of_tai_ = seconds_ahead_of_tai(times_);
  double to_seconds_ = intervals_.factor_to("s");

  /// A stretch that has this many samples ends, once its blocks are worth computing.
  std::size_t preferred_samples_ = 0;
  std::size_t least_rows_ = 0;
  std::size_t page_rows_ = rows_at_once;
  std::vector<std::size_t> most_rows_;             ///< Of a block, for each setup.
  std::vector<std::vector<std::size_t>> stretch_;  ///< The rows not yet read, for each setup.
  std::size_t next_row_ = 0;
  Page page_;
  RowQueue unpaged_ = RowQueue(set_.rows());
};

}  // namespace skymodel::io::ms
