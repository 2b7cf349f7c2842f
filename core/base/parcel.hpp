#pragma once

#include <functional>
#include <iterator>
#include <ranges>
#include <type_traits>

#include "core/base/communicator.hpp"

// Values between the ranks, who all run the same program on the same kind of machine.

namespace skymodel {

/// Packs values into messages of a bounded size, or unpacks them. One overload of
/// `carry(Parcel&, T&)` serves both ways for a type, so that the two cannot drift apart.
class Parcel {
 public:
  static Parcel to(Communicator& comm, int rank);
  static Parcel from(Communicator& comm, int rank);
  static Parcel from_root_to_all(Communicator& comm);

  bool unpacking() const { return unpacking_; }

  template <typename... T>
  Parcel& operator()(T&... values) {
    (carry(*this, values), ...);
    return *this;
  }

  void raw(void* bytes, std::size_t count);

  /// Sends what is left. Call it last.
  void close();

 private:
  Parcel(bool unpacking, std::function<void(Bytes&)> exchange)
      : unpacking_(unpacking), exchange_(std::move(exchange)) {}

  bool unpacking_;
  std::function<void(Bytes&)> exchange_;
  Bytes message_;
  std::size_t used_ = 0;
};

template <typename T>
concept Flat = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

template <Flat T>
void carry(Parcel& parcel, T& value) {
  parcel.raw(&value, sizeof value);
}

template <typename A, typename B>
void carry(Parcel& parcel, std::pair<A, B>& pair) {
  parcel(pair.first, pair.second);
}

/// Vectors, strings and arrays.
template <std::ranges::contiguous_range List>
void carry(Parcel& parcel, List& list) requires(!Flat<List>) {
  if constexpr (requires { list.resize(0); }) {
    std::size_t size = list.size();
    parcel(size);
    list.resize(size);
  }
  if constexpr (Flat<typename List::value_type>) {
    parcel.raw(list.data(), list.size() * sizeof(typename List::value_type));
  } else {
    for (auto& item : list) parcel(item);
  }
}

/// Gives everyone the root's values.
template <typename... T>
void broadcast(Communicator& comm, T&... values) {
  if (comm.size() > 1) Parcel::from_root_to_all(comm)(values...).close();
}

/// Makes the root's `value` that of all, by `merge(value, that of later ranks)`. The order is
/// fixed, so sums repeat to the bit. The others are left with partial results.
template <typename T, typename Merge>
void reduce(Communicator& comm, T& value, Merge merge) {
  for (int step = 1; step < comm.size(); step *= 2) {
    if ((comm.rank() & step) != 0) return Parcel::to(comm, comm.rank() - step)(value).close();
    if (comm.rank() + step >= comm.size()) continue;
    T later = {};
    Parcel::from(comm, comm.rank() + step)(later).close();
    merge(value, later);
  }
}

/// Gives the root the sums of everyone's items.
template <typename T>
void add_up(Communicator& comm, std::vector<T>& items) {
  reduce(comm, items, [](std::vector<T>& sums, const std::vector<T>& more) {
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += more[at];
  });
}

/// As reduce(), but everyone gets the result.
template <typename T, typename Merge>
T agree_on(Communicator& comm, T value, Merge merge) {
  reduce(comm, value, merge);
  broadcast(comm, value);
  return value;
}

/// The root gets everyone's items, in the order of the ranks. The others get none.
template <typename T>
std::vector<T> gather(Communicator& comm, std::vector<T> items) {
  reduce(comm, items, [](std::vector<T>& first, std::vector<T>& later) {
    std::move(later.begin(), later.end(), std::back_inserter(first));
  });
  if (!comm.is_root()) items.clear();
  return items;
}

}  // namespace skymodel
