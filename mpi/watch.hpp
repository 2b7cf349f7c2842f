#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/program.hpp"
#include "mpi/world.hpp"

namespace skymodel::mpi {

/// A thread on each rank, with a communicator of its own, that takes progress and failures to the
/// root. There it shows them, and ends the run, whatever the root's other threads are doing.
class Monitor {
 public:
  Monitor(World& world, cli::Console& console, cli::Words words);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  /// This rank's terms so far, and those of the whole job.
  void progress(double done, double total);

  /// Ends every rank. Only the first failure that the root hears of is shown.
  [[noreturn]] void fail(const cli::Failure& failure);

  /// Returns when every rank has called it, and so none has failed.
  void finish();

 private:
  void listen();
  void tell();
  void hear(const MPI_Status& notice, std::vector<double>& done);
  /// False if the watch is to end.
  bool rest(std::chrono::milliseconds time);
  void stop();
  [[noreturn]] void end_all(const cli::Failure& failure);

  World& world_;
  cli::Console& console_;
  cli::Words words_;
  MPI_Comm notices_ = MPI_COMM_NULL;
  std::atomic<double> done_ = 0;
  std::atomic<double> total_ = 0;
  std::mutex ending_;
  std::mutex resting_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace skymodel::mpi
