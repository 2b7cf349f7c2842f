#include "mpi/communicator.hpp"

#include <algorithm>
#include <cstdio>

#include <fftw3-mpi.h>
#include <sched.h>

namespace skymodel::mpi {

Communicator::Communicator() {
  int support = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
  if (support < MPI_THREAD_MULTIPLE) {
    if (rank_ != 0) MPI_Barrier(handle_);
    std::fputs("skymodel: error: this MPI lacks MPI_THREAD_MULTIPLE; use one that has it\n",
               stderr);
    MPI_Abort(handle_, 1);
  }
  divide_node();
  fftw_mpi_init();
}

Communicator::~Communicator() {
  MPI_Finalize();
}

void Communicator::divide_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local_rank_.index);
  MPI_Comm_size(node, &local_rank_.count);

  cpu_set_t mine = {};
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<cpu_set_t> all(local_rank_.count);
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, node);
  MPI_Comm_free(&node);
  const auto sharers = std::ranges::count_if(all, [&](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &mine);
    return CPU_COUNT(&theirs) > 0;
  });
  own_cores_ = std::max(1, CPU_COUNT(&mine) / std::max(1, static_cast<int>(sharers)));
}

// In each of these the length goes first, and is waited for asleep. The bytes then go at full
// speed.

void Communicator::broadcast(Bytes& bytes) const {
  int length = static_cast<int>(bytes.size());
  call_asleep(MPI_Ibcast, &length, 1, MPI_INT, 0, handle_);
  bytes.resize(length);
  MPI_Bcast(bytes.data(), length, MPI_BYTE, 0, handle_);
}

void Communicator::send(int to, const Bytes& bytes) const {
  const int length = static_cast<int>(bytes.size());
  call_asleep(MPI_Issend, &length, 1, MPI_INT, to, 0, handle_);
  MPI_Send(bytes.data(), length, MPI_BYTE, to, 0, handle_);
}

Bytes Communicator::receive(int from) const {
  int length = 0;
  call_asleep(MPI_Irecv, &length, 1, MPI_INT, from, 0, handle_);
  Bytes bytes(length);
  MPI_Recv(bytes.data(), length, MPI_BYTE, from, 0, handle_, MPI_STATUS_IGNORE);
  return bytes;
}

void Communicator::barrier() const {
  call_asleep(MPI_Ibarrier, handle_);
}

}  // namespace skymodel::mpi
