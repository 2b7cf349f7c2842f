#pragma once

#include "mpi/communicator.hpp"
#include "mpi/messages.hpp"

// Values of any type that cereal can serialise, between ranks.

namespace skymodel::mpi {

template <typename... T>
void send(const Communicator& comm, int to, const T&... values) {
  pack([&](Bytes& message) { comm.send(to, message); }, values...);
}

template <typename... T>
void receive(const Communicator& comm, int from, T&... values) {
  unpack([&](Bytes& message) { message = comm.receive(from); }, values...);
}

/// Gives everyone the root's values.
template <typename... T>
void broadcast(const Communicator& comm, T&... values) {
  if (comm.size() == 1) return;
  const auto share = [&](Bytes& message) { comm.broadcast(message); };
  comm.is_root() ? pack(share, values...) : unpack(share, values...);
}

/// Makes the root's `value` that of all, by `merge(value, that of later ranks)`. The order is
/// fixed, so sums repeat to the bit. The others are left with partial results.
template <typename T, typename Merge>
void reduce(const Communicator& comm, T& value, Merge merge) {
  for (int step = 1; step < comm.size(); step *= 2) {
    if ((comm.rank() & step) != 0) return send(comm, comm.rank() - step, value);
    if (comm.rank() + step >= comm.size()) continue;
    T later = {};
    receive(comm, comm.rank() + step, later);
    std::invoke(merge, value, later);
  }
}

/// As reduce(), but everyone gets the result.
template <typename T, typename Merge>
T all_reduce(const Communicator& comm, T value, Merge merge) {
  reduce(comm, value, merge);
  broadcast(comm, value);
  return value;
}

/// The root gets everyone's items, in the order of the ranks. The others get none.
template <typename T>
std::vector<T> gather(const Communicator& comm, std::vector<T> items) {
  reduce(comm, items, [](std::vector<T>& first, std::vector<T>& later) {
    std::ranges::move(later, std::back_inserter(first));
  });
  if (!comm.is_root()) items.clear();
  return items;
}

}  // namespace skymodel::mpi
