#include "mpi/ranks.hpp"

#include "mpi/collectives.hpp"
#include "mpi/row_partition.hpp"
#include "mpi/serialise.hpp"

namespace skymodel::mpi {
namespace {

/// A few megabytes at a time, since an image may take most of the memory.
template <typename T, typename Combine>
void reduce_each(const Communicator& comm, std::span<T> items, Combine combine) {
  while (!items.empty()) {
    const std::span part = items.first(std::min(items.size(), largest_message / 2 / sizeof(T)));
    std::vector<T> all(part.begin(), part.end());
    reduce(comm, all, [&](std::vector<T>& first, const std::vector<T>& later) {
      std::ranges::transform(first, later, first.begin(), combine);
    });
    std::ranges::copy(all, part.begin());
    items = items.subspan(part.size());
  }
}

}  // namespace

void Ranks::broadcast(Broadcast value) {
  std::visit([&](auto* it) { mpi::broadcast(comm_, *it); }, value);
}

void Ranks::gather(Gathered items) {
  std::visit([&](auto* it) { *it = mpi::gather(comm_, std::move(*it)); }, items);
}

void Ranks::reduce(Reduced value) {
  if (const auto* numbers = std::get_if<std::span<double>>(&value)) {
    reduce_each(comm_, *numbers, std::plus());
  } else if (const auto* bits = std::get_if<std::span<std::uint8_t>>(&value)) {
    reduce_each(comm_, *bits, std::bit_or());
  } else {
    mpi::reduce(comm_, *std::get<io::Findings*>(value), &io::Findings::merge);
  }
}

void Ranks::exchange(std::span<const float> sent, int to, std::span<float> received, int from) {
  // It comes thousands of times a second, so it does not wait asleep as other messages do.
  constexpr int tag = 1;
  MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_FLOAT, to, tag, received.data(),
               static_cast<int>(received.size()), MPI_FLOAT, from, tag, comm_.handle(),
               MPI_STATUS_IGNORE);
}

std::vector<IndexRange> Ranks::own_rows(const io::Selection& selection,
                                        const io::RowGranularity& granularity,
                                        double seconds_per_cell) {
  return rows_of(rank(), partition_rows(comm_, selection, granularity, seconds_per_cell));
}

}  // namespace skymodel::mpi
