#include "mpi/row_exchange.hpp"

#include <algorithm>

#include "core/methods/blocks.hpp"
#include "mpi/collectives.hpp"

namespace skymodel::mpi {
namespace {

using Value = std::complex<double>;

/// As many as make a message of a few megabytes.
std::size_t rows_a_message(const VisibilityBlock& block) {
  const auto shape = shape_of(block);
  return divide_up(4 << 20, sizeof(Baseline) + sizeof(Value) * shape[1] * shape[2]);
}

/// Sends to one rank while it receives from another. The ranks are in step, so this does not sleep.
template <typename T>
std::vector<T> exchange(const Communicator& comm, int to, std::vector<T> items, int from) {
  if (to == comm.rank()) return items;
  constexpr int tag = 1;
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Isend(items.data(), static_cast<int>(items.size() * sizeof(T)), MPI_BYTE, to, tag,
            comm.handle(), &sending);
  MPI_Status coming;
  MPI_Probe(from, tag, comm.handle(), &coming);
  int bytes = 0;
  MPI_Get_count(&coming, MPI_BYTE, &bytes);
  std::vector<T> received(bytes / sizeof(T));
  MPI_Recv(received.data(), bytes, MPI_BYTE, from, tag, comm.handle(), MPI_STATUS_IGNORE);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  return received;
}

std::vector<Baseline> baselines_of(const VisibilityBlock& block,
                                   const std::vector<std::size_t>& rows) {
  std::vector<Baseline> baselines(rows.size());
  std::ranges::transform(rows, baselines.begin(),
                         [&](std::size_t row) { return baseline_of(block, row); });
  return baselines;
}

/// `values` is [row][channel][correlation].
VisibilityBlock block_of(std::span<const Baseline> rows, std::span<Value> values,
                         std::size_t first_channel, std::size_t correlations) {
  const std::array shape = {rows.size(), values.size() / rows.size() / correlations, correlations};
  return with_baselines(
      {.data = View<Value, 3>(values.data(), shape), .first_channel = first_channel}, rows);
}

}  // namespace

RowExchange::RowExchange(const Communicator& comm, const GridDesign& design,
                         std::span<const Channel> channels)
    : comm_(comm), reach_(design.reach), channels_(channels) {
  const GridAxis& u = design.axes[0];
  const double margin = (0.5 * u.width + 1) * u.spacing;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const Slab slab(design, rank, comm.size());
    const double low = u.point(slab.first_column) - margin;
    const double high = u.point(slab.first_column + slab.columns) + margin;
    ranges_.push_back({std::max({0.0, low, -high}), slab.columns > 0 ? std::max(-low, high) : -1});
  }
}

std::vector<std::size_t> RowExchange::rows_for(int rank, const VisibilityBlock& block,
                                               std::size_t first, std::size_t end) const {
  std::vector<std::size_t> rows;
  if (first == end) return rows;
  const auto [lowest, highest] = std::ranges::minmax(
      channels_.subspan(block.first_channel, shape_of(block)[1]), {}, &Channel::per_metre);
  for (std::size_t index = first; index < end; ++index) {
    const Baseline row = baseline_of(block, index);
    if (!row.usable() || !reach_.admit(row)) continue;
    const double u = std::abs(reach_.box.sheared(row)[0]);
    const double smear = reach_.needed_by(row)[0] - u * reach_.highest;
    if (u * lowest.per_metre - smear <= ranges_[rank].furthest &&
        u * highest.per_metre + smear >= ranges_[rank].nearest) {
      rows.push_back(index);
    }
  }
  return rows;
}

bool RowExchange::any_rank(bool own) {
  return all_reduce(comm_, own, [](bool& any, bool other) { any = any || other; });
}

void RowExchange::degrid(const cpu::RowSum& degridder, const VisibilityBlock& block,
                         std::size_t terms_a_sample, Progress& progress) {
  const auto [all, channels, correlations] = shape_of(block);
  Progress unreported;
  for (std::size_t first = 0, end = 0; any_rank(first < all); first = end) {
    end = std::min(all, first + rows_a_message(block));
    for (int step = 0; step < comm_.size(); ++step) {
      const int to = (comm_.rank() + step) % comm_.size();
      const int from = (comm_.rank() + comm_.size() - step) % comm_.size();
      const std::vector<std::size_t> rows = rows_for(to, block, first, end);
      const auto baselines = exchange(comm_, to, baselines_of(block, rows), from);
      std::vector<Value> values(baselines.size() * channels * correlations);
      if (!values.empty()) {
        degridder.apply(block_of(baselines, values, block.first_channel, correlations),
                        Operation::predict, unreported);
      }
      cpu::store_rows(exchange(comm_, from, std::move(values), to).data(), rows, block,
                      Operation::add);
    }
    std::ignore = progress.advance((end - first) * channels * terms_a_sample);
  }
}

void RowExchange::deliver_some(const WeightedRows& own, std::size_t first, std::size_t end,
                               const std::function<void(const WeightedRows&)>& take) {
  static constexpr std::array as_they_are = {1.0};
  const std::size_t channels = shape_of(own.block)[1];
  for (int step = 0; step < comm_.size(); ++step) {
    const int to = (comm_.rank() + step) % comm_.size();
    const int from = (comm_.rank() + comm_.size() - step) % comm_.size();
    const std::vector<std::size_t> rows = rows_for(to, own.block, first, end);
    std::vector<Value> values(rows.size() * channels);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      own.weigh(rows[index], &values[index * channels]);
    }
    const auto first_channel = exchange(comm_, to, std::vector{own.block.first_channel}, from);
    const auto baselines = exchange(comm_, to, baselines_of(own.block, rows), from);
    values = exchange(comm_, to, std::move(values), from);
    if (values.empty()) continue;
    take({block_of(baselines, values, first_channel[0], 1), as_they_are, false});
  }
}

void RowExchange::deliver(const RowSource& source,
                          const std::function<void(const WeightedRows&)>& take) {
  source([&](const WeightedRows& rows) {
    const std::size_t all = shape_of(rows.block)[0];
    for (std::size_t first = 0; first < all; first += rows_a_message(rows.block)) {
      any_rank(true);
      deliver_some(rows, first, std::min(all, first + rows_a_message(rows.block)), take);
    }
  });
  while (any_rank(false)) deliver_some({}, 0, 0, take);
}

}  // namespace skymodel::mpi
