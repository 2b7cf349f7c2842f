#include "mpi/world.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include <sched.h>

#include "mpi/transpose.hpp"

namespace skymodel::mpi {

void wait_asleep(MPI_Request& request) {
  using std::chrono::microseconds;
  for (microseconds pause(10);; pause = std::min(2 * pause, microseconds(1000))) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    std::this_thread::sleep_for(pause);
  }
}

World::World() {
  int support = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (support < MPI_THREAD_MULTIPLE) {
    if (rank_ != 0) MPI_Barrier(MPI_COMM_WORLD);
    std::fputs("skymodel: error: this MPI lacks MPI_THREAD_MULTIPLE; use one that has it\n",
               stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  meet_neighbours();
  fftw_mpi_init();
}

World::~World() {
  MPI_Finalize();
}

void World::meet_neighbours() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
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

void World::broadcast(Bytes& bytes) {
  int length = static_cast<int>(bytes.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  wait_asleep(request);
  bytes.resize(length);
  MPI_Bcast(bytes.data(), length, MPI_BYTE, 0, MPI_COMM_WORLD);
}

void World::send(int to, const Bytes& bytes) {
  const int length = static_cast<int>(bytes.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(&length, 1, MPI_INT, to, 0, MPI_COMM_WORLD, &request);
  wait_asleep(request);
  MPI_Send(bytes.data(), length, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

Bytes World::receive(int from) {
  int length = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&length, 1, MPI_INT, from, 0, MPI_COMM_WORLD, &request);
  wait_asleep(request);
  Bytes bytes(length);
  MPI_Recv(bytes.data(), length, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return bytes;
}

Bytes World::exchange(int to, Bytes bytes, int from) {
  if (to == rank_) return bytes;
  constexpr int tag = 1;
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, MPI_COMM_WORLD,
            &sending);
  MPI_Status coming;
  MPI_Probe(from, tag, MPI_COMM_WORLD, &coming);
  int length = 0;
  MPI_Get_count(&coming, MPI_BYTE, &length);
  Bytes received(length);
  MPI_Recv(received.data(), length, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  return received;
}

std::unique_ptr<DistributedMatrix> World::make_transpose(std::size_t rows, std::size_t columns,
                                                         std::size_t element_bytes) {
  return std::make_unique<FftwMatrix>(rows, columns, element_bytes / sizeof(double));
}

void World::wait_for_all() {  // NOLINT(readability-make-member-function-const)
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  wait_asleep(request);
}

}  // namespace skymodel::mpi
