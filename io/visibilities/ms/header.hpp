#pragma once

#include <functional>
#include <span>

#include "io/visibilities/ms/record.hpp"
#include "io/visibilities/ms/tables/table.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io::ms {

/// Rows are looked through this many at a time.
inline constexpr std::size_t rows_at_once = 1 << 15;

/// CORR_TYPE counts these from 1.
inline constexpr std::array by_corr_type = [] {
  using enum Correlation;
  return std::array{i, q, u, v, rr, rl, lr, ll, xx, xy, yx, yy};
}();

struct Header {
  /// Of the setup's cells.
  CellShape shape(std::size_t setup) const {
    return {description.setups[setup].labels.size(), description.setups[setup].frequencies.size()};
  }

  std::size_t samples(std::size_t setup) const {
    return description.setups[setup].labels.size() * description.setups[setup].frequencies.size();
  }

  Description description = {};
  Record record = {};
  HistoryTable history = {};
  std::vector<std::size_t> setup_of = {};  ///< For each DATA_DESC_ID that has rows.
  std::vector<std::size_t> field_of = {};  ///< For each FIELD_ID that has rows.
  std::size_t all_samples = 0;
  std::size_t setup_changes = 0;  ///< From one row to the next.
  std::string model_column = {};  ///< As in OpenOptions.
  bool antennas_swapped = false;  ///< Block::antenna1 is ANTENNA2.
};

Header read_header(const Table& set, const OpenOptions& options);

/// Takes in what another part of the set says.
void add_part(const Table& set, const Table& part, Header& header);

bool is_for_visibilities(const Column& column);

/// Those of a data description, as the set names them.
std::vector<Correlation> correlations_of(const Table& set, int id);

/// Sets Field::fault, where a keyword or column takes rows away from the equation.
void find_faults(const Table& set, const Table& fields, Description& description);
/// Why a part cannot be read by the set's subtables; empty if it can.
std::string disagreement_of(const Table& part, const Table& set);

/// What to take from TIME to get TAI, in seconds. Empty if it is in UTC already.
std::optional<double> seconds_ahead_of_tai(const Column& times);

/// Calls `visit` with ranges that together cover the table.
void in_ranges(const Table& table, const std::function<void(IndexRange)>& visit);

template <typename Value>
std::vector<Value> scalars(const Column& column, IndexRange rows) {
  std::vector<Value> values(rows.count);
  column.read(rows, {}, values.data());
  return values;
}

/// Throws unless the cell has `shape`. False if it is undefined.
bool require_shape(const Column& column, std::size_t row, const CellShape& shape);

/// Cuts a block's rows into runs that are adjacent in the table and agree in `test(index)`, and
/// calls `visit(index, range, outcome)` with the first index of each.
template <typename Test, typename Visit>
void in_runs(std::span<const std::size_t> rows, Test test, Visit visit) {
  std::size_t start = 0;
  using Outcome = decltype(test(start));
  Outcome former = {};
  for (std::size_t index = 0; index <= rows.size(); ++index) {
    const Outcome outcome = index < rows.size() ? test(index) : Outcome();
    if (index > 0 &&
        (index == rows.size() || outcome != former || rows[index] != rows[index - 1] + 1)) {
      visit(start, IndexRange{rows[start], index - start}, former);
      start = index;
    }
    former = outcome;
  }
}

/// A field whose centre is in `column`.
Field field_at(const Table& fields, const std::string& column, std::size_t row);
/// One row of the FIELD table, without the counts.
Field read_field(const Table& fields, std::size_t row);
/// The names of the rows of FIELD that are not among `shown`, which is in order of id.
std::vector<std::string> other_field_names(const Table& set, const std::vector<Field>& shown);
void read_pointing(const Table& fields, Field& field);

/// How the set differs from WSClean's convention, as only those that pyuvdata wrote do.
struct SetConvention {
  bool x_points_east = false;
  bool unconjugated = false;  ///< As in UVH5, so that the cross-hands and antennas change places.
};

/// Says what the setups' correlations hold, and what is doubtful about that. A keyword or
/// `pyuvdata_in_history` shows that pyuvdata wrote the set. `description` must have its telescope.
SetConvention interpret_correlations(const Table& set, bool pyuvdata_in_history,
                                     std::optional<XFeed> x_feed, Description& description);

void warn_of_beam_offset(const Table& set, Description& description);

/// One for each row of the ANTENNA table. If `with_feed_angles`, each has those of its first row in
/// the FEED table.
std::vector<Antenna> read_antennas(const Table& set, bool with_feed_angles);

}  // namespace skymodel::io::ms
