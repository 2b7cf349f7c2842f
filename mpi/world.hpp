#pragma once

#include <functional>

#include <mpi.h>

#include "core/base/communicator.hpp"
#include "engine/distributed.hpp"

namespace skymodel::mpi {

/// All the ranks of the run, from MPI's start to its end. An error in MPI itself ends them all.
class World : public Communicator {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void broadcast(Bytes& bytes) override;
  void send(int to, const Bytes& bytes) override;
  Bytes receive(int from) override;
  Bytes exchange(int to, Bytes bytes, int from) override;
  std::unique_ptr<DistributedMatrix> make_transpose(std::size_t rows, std::size_t columns,
                                                    std::size_t element_bytes) override;
  void abandon() override { on_abandon(); }

  void wait_for_all();

  LocalRank local_rank() const { return local_rank_; }
  /// This rank's part of the cores that it may use, if others on its node may use them too.
  int own_cores() const { return own_cores_; }

  /// Must not return.
  std::function<void()> on_abandon;

 private:
  void meet_neighbours();

  int rank_ = 0;
  int size_ = 1;
  LocalRank local_rank_;
  int own_cores_ = 1;
};

/// As MPI_Wait, but asleep. MPI would spin, on a core that the rank's other threads need.
void wait_asleep(MPI_Request& request);

}  // namespace skymodel::mpi
