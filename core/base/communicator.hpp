#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "core/methods/slab.hpp"

namespace skymodel {

using Bytes = std::vector<char>;

/// Processes that do one job together, numbered from 0, the root. This class is a process on its
/// own, and mpi/ derives the real thing. core/base/parcel.hpp carries typed values.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  bool is_root() const { return rank() == 0; }

  /// Replaces everyone's bytes with the root's.
  virtual void broadcast(Bytes& /*bytes*/) {}

  /// Each waits for the other side. Any thread may call them, but only one at a time for one peer.
  virtual void send(int /*to*/, const Bytes& /*bytes*/) { throw std::logic_error("no peer"); }
  virtual Bytes receive(int /*from*/) { throw std::logic_error("no peer"); }

  /// Sends to one member while it receives from another.
  virtual Bytes exchange(int /*to*/, Bytes bytes, int /*from*/) { return bytes; }

  /// Every rank calls this. An element has a multiple of 8 bytes. Null for a process on its
  /// own.
  virtual std::unique_ptr<DistributedMatrix> make_transpose(std::size_t /*rows*/,
                                                            std::size_t /*columns*/,
                                                            std::size_t /*element_bytes*/) {
    return nullptr;
  }

  /// Ends every rank with the exception that is being handled. It is for a member whose
  /// unwinding might wait for the others. A process on its own returns, and unwinds.
  virtual void abandon() {}
};

inline Communicator& alone() {
  static Communicator comm;
  return comm;
}

}  // namespace skymodel
