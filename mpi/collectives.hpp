#pragma once

#include <functional>
#include <istream>
#include <ostream>
#include <ranges>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/vector.hpp>

#include "mpi/communicator.hpp"

// Values of any type that cereal can serialise, between ranks. They go as messages of a bounded
// size, so that a large model needs no second copy.

namespace cereal {

/// The ranks run one program on one kind of machine, so a plain struct can go as its bytes.
template <typename Archive, typename T>
requires(std::is_class_v<T>&& std::is_aggregate_v<T>&& std::is_trivially_copyable_v<T> &&
         !std::ranges::range<T>) void serialize(Archive& archive, T& value) {
  archive(binary_data(&value, sizeof value));
}

}  // namespace cereal

namespace skymodel::mpi {

inline constexpr std::size_t largest_message = std::size_t{8} << 20;

/// Gives `send` one message after another.
template <typename... T>
void pack(const std::function<void(Bytes&)>& send, const T&... values) {
  struct Buffer : std::streambuf {
    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
      for (const char* const end = bytes + count; bytes != end;) {
        if (message.size() == largest_message) flush();
        const auto part = std::min<std::size_t>(end - bytes, largest_message - message.size());
        message.insert(message.end(), bytes, bytes + part);
        bytes += part;
      }
      return count;
    }

    Bytes message;
    std::function<void()> flush;
  } buffer;
  buffer.flush = [&] {
    send(buffer.message);
    buffer.message.clear();
  };
  std::ostream stream(&buffer);
  cereal::BinaryOutputArchive{stream}(values...);
  if (!buffer.message.empty()) buffer.flush();
}

/// Has `receive` replace its argument with each of the messages that pack() made.
template <typename... T>
void unpack(const std::function<void(Bytes&)>& receive, T&... values) {
  struct Buffer : std::streambuf {
    int_type underflow() override {
      refill(message);
      setg(message.data(), message.data(), message.data() + message.size());
      return traits_type::to_int_type(message.front());
    }

    Bytes message;
    std::function<void(Bytes&)> refill;
  } buffer;
  buffer.refill = receive;
  std::istream stream(&buffer);
  cereal::BinaryInputArchive{stream}(values...);
}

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
