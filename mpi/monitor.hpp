#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "cli/ending.hpp"
#include "mpi/communicator.hpp"

namespace skymodel::mpi {

/// A thread on each rank, with a communicator of its own, that takes progress and failures to the
/// root. There it shows them, and ends the run, whatever the root's other threads are doing.
class Monitor {
 public:
  Monitor(const Communicator& comm, cli::Console& console, cli::Words words);

  /// This rank's terms so far, and those of the whole job.
  void progress(double done, double total);

  /// Ends every rank. Only the first failure that the root learns of is shown.
  [[noreturn]] void fail(const cli::Failure& failure);

  /// Returns when every rank has called it, and so none has failed.
  void finish();

 private:
  void listen(const std::stop_token& stop);
  void send_progress(const std::stop_token& stop);
  void receive_notice(const MPI_Status& notice, std::vector<double>& done);
  [[noreturn]] void end_all(const cli::Failure& failure);

  const Communicator& comm_;
  cli::Console& console_;
  cli::Words words_;
  MPI_Comm notices_ = MPI_COMM_NULL;
  std::atomic<double> done_ = 0;
  std::atomic<double> total_ = 0;
  std::mutex ending_;
  std::jthread thread_;
};

}  // namespace skymodel::mpi
