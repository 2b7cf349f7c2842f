#pragma once

#include <vector>

#include "mpi/communicator.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::mpi {

/// Rows that one rank reads and computes.
struct RowAssignment {
  IndexRange rows;
  int rank = 0;
};

/// Assigns rows round-robin, for a number of rounds. Each rank gets its share of the cost in every
/// round.
class RowPartition {
 public:
  /// `shares` add up to 1. No assignment gets more than `most_rows`.
  RowPartition(const std::vector<double>& shares, double total_cost, std::size_t rounds,
               std::size_t most_rows);

  /// The file's next rows.
  void add(std::size_t rows, double cost_of_each);

  /// In the order of the rows.
  const std::vector<RowAssignment>& assignments() const { return assignments_; }

 private:
  void assign(int rank, std::size_t rows);

  std::vector<double> ends_;  ///< Of each rank's turn, as a fraction of a round.
  double round_cost_;
  std::size_t turns_;
  std::size_t most_rows_;
  std::size_t turn_ = 0;
  double spent_ = 0;
  std::vector<RowAssignment> assignments_;
};

/// The shares with which all ranks finish together, given the seconds that each would take alone,
/// and those of the root's further work.
std::vector<double> shares_for(const std::vector<double>& seconds, double root_extra);

/// Gives every row of the file to one rank. All call this, each with the estimate of its own plan
/// for one selected row and channel, and all get the same answer.
std::vector<RowAssignment> partition_rows(const Communicator& comm, const io::Selection& selection,
                                          const io::RowGranularity& granularity,
                                          double seconds_per_cell);

std::vector<IndexRange> rows_of(int rank, const std::vector<RowAssignment>& assignments);

}  // namespace skymodel::mpi
