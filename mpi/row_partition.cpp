#include "mpi/row_partition.hpp"

#include <algorithm>
#include <numeric>

#include "mpi/collectives.hpp"

namespace skymodel::mpi {
namespace {

/// Seconds of a core for a sample that is read and written, whether or not it gets the model; and
/// for one that the root takes from another rank and writes. Round figures will do.
constexpr double seconds_to_copy_a_sample = 1e-8;
constexpr double seconds_to_relay_a_sample = 4e-9;

std::size_t rounds_for(const io::RowGranularity& granularity, std::size_t rows,
                       const std::vector<double>& shares) {
  const double most_for_one = static_cast<double>(rows) * std::ranges::max(shares);
  const double blocks = most_for_one / static_cast<double>(granularity.block_rows);
  // One writer takes the rows in order, so the ranks must move through the file side by side.
  if (granularity.one_writer) return static_cast<std::size_t>(std::ceil(blocks));
  // A few rounds even out what the estimate misses, such as a cost that grows with the baseline.
  // More would only add to the chunks that two ranks both have to read.
  constexpr double enough = 8;
  const double chunks = most_for_one / static_cast<double>(granularity.chunk_rows);
  return static_cast<std::size_t>(std::clamp(std::min(blocks, chunks / 4), 1.0, enough));
}

}  // namespace

RowPartition::RowPartition(const std::vector<double>& shares, double total_cost, std::size_t rounds,
                           std::size_t most_rows)
    : round_cost_(total_cost / static_cast<double>(rounds)),
      turns_(rounds * shares.size()),
      most_rows_(most_rows) {
  std::partial_sum(shares.begin(), shares.end(), std::back_inserter(ends_));
}

void RowPartition::add(std::size_t rows, double cost_of_each) {
  while (rows > 0) {
    const std::size_t round = turn_ / ends_.size();
    const std::size_t rank = turn_ % ends_.size();
    const double left = round_cost_ * (static_cast<double>(round) + ends_[rank]) - spent_;
    const double room = turn_ + 1 == turns_ ? INFINITY : std::round(left / cost_of_each);
    const auto taken = static_cast<std::size_t>(std::clamp(room, 0.0, static_cast<double>(rows)));
    assign(static_cast<int>(rank), taken);
    spent_ += static_cast<double>(taken) * cost_of_each;
    rows -= taken;
    if (rows > 0) turn_ += 1;
  }
}

void RowPartition::assign(int rank, std::size_t rows) {
  while (rows > 0) {
    if (assignments_.empty() || assignments_.back().rank != rank ||
        assignments_.back().rows.count == most_rows_) {
      assignments_.push_back({{assignments_.empty() ? 0 : assignments_.back().rows.end()}, rank});
    }
    const std::size_t more = std::min(rows, most_rows_ - assignments_.back().rows.count);
    assignments_.back().rows.count += more;
    rows -= more;
  }
}

std::vector<double> shares_for(const std::vector<double>& seconds, double root_extra) {
  std::vector<double> shares(seconds.size());
  std::ranges::transform(seconds, shares.begin(), [](double alone) { return 1 / alone; });
  const double others_speed = std::reduce(shares.begin() + 1, shares.end());
  // What the others get through while the root does its extra work is not shared with it.
  const double root = std::max(0.0, 1 - root_extra * others_speed) * shares.front() /
                      (shares.front() + others_speed);
  for (double& share : shares) share *= (1 - root) / others_speed;
  shares.front() = root;
  return shares;
}

std::vector<RowAssignment> partition_rows(const Communicator& comm, const io::Selection& selection,
                                          const io::RowGranularity& granularity,
                                          double seconds_per_cell) {
  const io::Description& file = selection.description;
  const auto correlations = static_cast<double>(file.setups.front().labels.size());
  double cells = 0;
  for (const io::Field& field : file.fields) cells += static_cast<double>(field.cells);
  const auto cost_of = [&](double copied_cells, std::size_t computed_cells) {
    return copied_cells * correlations * seconds_to_copy_a_sample +
           static_cast<double>(computed_cells) * seconds_per_cell;
  };
  const double total = cost_of(cells, selection.cells);
  const std::vector<double> seconds = gather(comm, std::vector{total});

  std::vector<RowAssignment> assignments;
  if (comm.is_root()) {
    const std::vector<double> shares = shares_for(
        seconds, granularity.one_writer ? cells * correlations * seconds_to_relay_a_sample : 0);
    RowPartition partition(shares, total, rounds_for(granularity, file.rows, shares),
                           granularity.one_writer ? 2 * granularity.block_rows : SIZE_MAX);
    const double row_cells = cells / static_cast<double>(file.rows);
    const auto takes_all = [&](const io::SetupSelection& setup) { return setup.rows == file.rows; };
    if (std::ranges::any_of(selection.setups, takes_all)) {
      partition.add(file.rows, total / static_cast<double>(file.rows));
    } else {
      selection.survey([&](const io::RowLabel& row) {
        const std::size_t channels =
            row.setup ? selection.setups[*row.setup].channels : selection.cells / selection.rows;
        partition.add(1, cost_of(row_cells, selection.takes(row) ? channels : 0));
      });
    }
    assignments = partition.assignments();
  }
  broadcast(comm, assignments);
  return assignments;
}

std::vector<IndexRange> rows_of(int rank, const std::vector<RowAssignment>& assignments) {
  std::vector<IndexRange> spans;
  for (const RowAssignment& assignment : assignments) {
    if (assignment.rank == rank) spans.push_back(assignment.rows);
  }
  return spans;
}

}  // namespace skymodel::mpi
