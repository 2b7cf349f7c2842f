#include "pipeline/team/deal.hpp"

#include <algorithm>
#include <numeric>

#include "core/parcel.hpp"

namespace skymodel::io {
namespace {

/// Seconds of a core for a sample that is read and written, whether or not it gets the model; and
/// for one that the leader takes from another rank and writes. Round figures will do.
constexpr double seconds_to_copy_a_sample = 1e-8;
constexpr double seconds_to_relay_a_sample = 4e-9;

std::size_t rounds_for(const Grain& grain, std::size_t rows, const std::vector<double>& shares) {
  const double most_for_one = static_cast<double>(rows) * std::ranges::max(shares);
  const double blocks = most_for_one / static_cast<double>(grain.block_rows);
  // One writer takes the rows in order, so the ranks must move through the file side by side.
  if (grain.one_writer) return static_cast<std::size_t>(std::ceil(blocks));
  // A few rounds even out what the estimate misses, such as a cost that grows with the baseline.
  // More would only add to the chunks that two ranks both have to read.
  constexpr double enough = 8;
  const double chunks = most_for_one / static_cast<double>(grain.chunk_rows);
  return static_cast<std::size_t>(std::clamp(std::min(blocks, chunks / 4), 1.0, enough));
}

}  // namespace

Dealer::Dealer(const std::vector<double>& shares, double total_cost, std::size_t rounds,
               std::size_t most_rows)
    : round_cost_(total_cost / static_cast<double>(rounds)),
      turns_(rounds * shares.size()),
      most_rows_(most_rows) {
  std::partial_sum(shares.begin(), shares.end(), std::back_inserter(ends_));
}

void Dealer::add(std::size_t rows, double cost_of_each) {
  while (rows > 0) {
    const std::size_t round = turn_ / ends_.size();
    const std::size_t rank = turn_ % ends_.size();
    const double left = round_cost_ * (static_cast<double>(round) + ends_[rank]) - spent_;
    const double room = turn_ + 1 == turns_ ? INFINITY : std::round(left / cost_of_each);
    const auto taken = static_cast<std::size_t>(std::clamp(room, 0.0, static_cast<double>(rows)));
    give(static_cast<int>(rank), taken);
    spent_ += static_cast<double>(taken) * cost_of_each;
    rows -= taken;
    if (rows > 0) turn_ += 1;
  }
}

void Dealer::give(int rank, std::size_t rows) {
  while (rows > 0) {
    if (hands_.empty() || hands_.back().rank != rank || hands_.back().rows.count == most_rows_) {
      hands_.push_back({{hands_.empty() ? 0 : hands_.back().rows.end()}, rank});
    }
    const std::size_t more = std::min(rows, most_rows_ - hands_.back().rows.count);
    hands_.back().rows.count += more;
    rows -= more;
  }
}

std::vector<double> shares_for(const std::vector<double>& seconds, double leader_extra) {
  std::vector<double> shares(seconds.size());
  std::ranges::transform(seconds, shares.begin(), [](double alone) { return 1 / alone; });
  const double others_speed = std::reduce(shares.begin() + 1, shares.end());
  // What the others get through while the leader does its extra work is not shared with it.
  const double leader = std::max(0.0, 1 - leader_extra * others_speed) * shares.front() /
                        (shares.front() + others_speed);
  for (double& share : shares) share *= (1 - leader) / others_speed;
  shares.front() = leader;
  return shares;
}

std::vector<Hand> deal(Team& team, BlockSource& source, const Selection& selection,
                       const Grain& grain, double seconds_per_cell) {
  const Description& file = selection.description;
  const auto products = static_cast<double>(file.bands.front().labels.size());
  double cells = 0;
  for (const Field& field : file.fields) cells += static_cast<double>(field.cells);
  const auto cost_of = [&](double copied_cells, std::size_t computed_cells) {
    return copied_cells * products * seconds_to_copy_a_sample +
           static_cast<double>(computed_cells) * seconds_per_cell;
  };
  const double total = cost_of(cells, selection.cells);
  const std::vector<double> seconds = gather(team, std::vector{total});

  std::vector<Hand> hands;
  if (team.leads()) {
    const std::vector<double> shares =
        shares_for(seconds, grain.one_writer ? cells * products * seconds_to_relay_a_sample : 0);
    Dealer dealer(shares, total, rounds_for(grain, file.rows, shares),
                  grain.one_writer ? 2 * grain.block_rows : SIZE_MAX);
    const double row_cells = cells / static_cast<double>(file.rows);
    const auto takes_all = [&](const BandSelection& band) { return band.rows == file.rows; };
    if (std::ranges::any_of(selection.bands, takes_all)) {
      dealer.add(file.rows, total / static_cast<double>(file.rows));
    } else {
      source.survey([&](const RowLabel& row) {
        const std::size_t channels =
            row.band ? selection.bands[*row.band].channels : selection.cells / selection.rows;
        dealer.add(1, cost_of(row_cells, selection.takes(row) ? channels : 0));
      });
    }
    hands = dealer.hands();
  }
  broadcast(team, hands);
  return hands;
}

std::vector<RowSpan> rows_of(int rank, const std::vector<Hand>& hands) {
  std::vector<RowSpan> spans;
  for (const Hand& hand : hands) {
    if (hand.rank == rank) spans.push_back(hand.rows);
  }
  return spans;
}

}  // namespace skymodel::io
