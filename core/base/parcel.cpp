#include "core/base/parcel.hpp"

#include <algorithm>

namespace skymodel {

Parcel Parcel::to(Communicator& comm, int rank) {
  return {false, [&comm, rank](Bytes& message) { comm.send(rank, message); }};
}

Parcel Parcel::from(Communicator& comm, int rank) {
  return {true, [&comm, rank](Bytes& message) { message = comm.receive(rank); }};
}

Parcel Parcel::from_root_to_all(Communicator& comm) {
  return {!comm.is_root(), [&comm](Bytes& message) { comm.broadcast(message); }};
}

void Parcel::raw(void* bytes, std::size_t count) {
  constexpr std::size_t largest_message = std::size_t{8} << 20;
  for (char* next = static_cast<char*>(bytes); count > 0;) {
    if (used_ == (unpacking_ ? message_.size() : largest_message)) {
      exchange_(message_);
      used_ = 0;
      if (!unpacking_) message_.clear();
    }
    const std::size_t part =
        std::min(count, (unpacking_ ? message_.size() : largest_message) - used_);
    if (unpacking_) {
      std::copy_n(&message_[used_], part, next);
    } else {
      message_.insert(message_.end(), next, next + part);
    }
    used_ += part;
    next += part;
    count -= part;
  }
}

void Parcel::close() {
  if (!unpacking_ && used_ > 0) exchange_(message_);
}

}  // namespace skymodel
