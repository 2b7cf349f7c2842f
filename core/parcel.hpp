#pragma once

#include <functional>
#include <iterator>
#include <ranges>
#include <type_traits>

#include "core/team.hpp"

// Values between the members of a team, who all run the same program on the same kind of machine.

namespace skymodel {

/// Packs values into messages of a bounded size, or unpacks them. One overload of
/// `carry(Parcel&, T&)` serves both ways for a type, so that the two cannot drift apart.
class Parcel {
 public:
  static Parcel to(Team& team, int rank);
  static Parcel from(Team& team, int rank);
  static Parcel from_leader_to_all(Team& team);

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

/// Gives everyone the leader's values.
template <typename... T>
void broadcast(Team& team, T&... values) {
  if (team.size() > 1) Parcel::from_leader_to_all(team)(values...).close();
}

/// Makes the leader's `value` that of all, by `merge(value, that of later ranks)`. The order is
/// fixed, so sums repeat to the bit. The others are left with partial results.
template <typename T, typename Merge>
void reduce(Team& team, T& value, Merge merge) {
  for (int step = 1; step < team.size(); step *= 2) {
    if ((team.rank() & step) != 0) return Parcel::to(team, team.rank() - step)(value).close();
    if (team.rank() + step >= team.size()) continue;
    T later = {};
    Parcel::from(team, team.rank() + step)(later).close();
    merge(value, later);
  }
}

/// Gives the leader the sums of everyone's items.
template <typename T>
void add_up(Team& team, std::vector<T>& items) {
  reduce(team, items, [](std::vector<T>& sums, const std::vector<T>& more) {
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += more[at];
  });
}

/// As reduce(), but everyone gets the result.
template <typename T, typename Merge>
T agree_on(Team& team, T value, Merge merge) {
  reduce(team, value, merge);
  broadcast(team, value);
  return value;
}

/// The leader gets everyone's items, in the order of the ranks. The others get none.
template <typename T>
std::vector<T> gather(Team& team, std::vector<T> items) {
  reduce(team, items, [](std::vector<T>& first, std::vector<T>& later) {
    std::move(later.begin(), later.end(), std::back_inserter(first));
  });
  if (!team.leads()) items.clear();
  return items;
}

}  // namespace skymodel
