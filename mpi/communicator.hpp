#pragma once

#include <functional>
#include <thread>
#include <vector>

#include <mpi.h>

#include "engine/distributed.hpp"

namespace skymodel::mpi {

using Bytes = std::vector<char>;

/// All the ranks of the run, from MPI's start to its end. An error in MPI itself ends them all.
/// collectives.hpp carries typed values.
class Communicator {
 public:
  Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm handle() const { return handle_; }

  /// Replaces everyone's bytes with the root's.
  void broadcast(Bytes& bytes) const;
  /// Each waits for the other side. Any thread may call them, but only one at a time for one peer.
  void send(int to, const Bytes& bytes) const;
  Bytes receive(int from) const;
  void barrier() const;

  LocalRank local_rank() const { return local_rank_; }
  /// This rank's part of the cores that it may use, if others on its node may use them too.
  int own_cores() const { return own_cores_; }

  /// Ends every rank with the exception that is being handled, and must not return.
  std::function<void()> abort;

 private:
  void divide_node();

  MPI_Comm handle_ = MPI_COMM_WORLD;
  int rank_ = 0;
  int size_ = 1;
  LocalRank local_rank_;
  int own_cores_ = 1;
};

/// Makes one of MPI's non-blocking calls, and waits for it asleep. MPI_Wait would spin, on a core
/// that the rank's other threads need.
void call_asleep(auto call, auto... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  call(arguments..., &request);
  using std::chrono::microseconds;
  for (microseconds pause(10);; pause = std::min(2 * pause, microseconds(1000))) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace skymodel::mpi
