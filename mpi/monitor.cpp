#include "mpi/monitor.hpp"

#include <array>
#include <condition_variable>
#include <numeric>

#include "core/base/threads.hpp"

namespace skymodel::mpi {
namespace {

using namespace std::chrono_literals;

/// A notice with any other tag is the code and reason of a failure, and the tag is its exit status.
constexpr int progress_tag = 0;

/// False if the thread is to end.
bool sleep_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  return !wake.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

}  // namespace

Monitor::Monitor(const Communicator& comm, cli::Console& console, cli::Words words)
    : comm_(comm), console_(console), words_(words) {
  MPI_Comm_dup(comm_.handle(), &notices_);
  thread_ = starting_thread([&] {
    return std::jthread(
        std::bind_front(comm.is_root() ? &Monitor::listen : &Monitor::send_progress, this));
  });
}

void Monitor::progress(double done, double total) {
  total_ = total;
  done_ = done;
}

void Monitor::send_progress(const std::stop_token& stop) {
  // So that the root gets at most a thousand notices a second.
  const auto interval = std::max(250ms, comm_.size() * 1ms);
  for (double sent = 0; sleep_for(interval, stop);) {
    const std::array<double, 2> terms = {done_, total_};
    if (terms[0] == std::exchange(sent, terms[0])) continue;
    // Synchronous, so that none is on its way when the root stops listening.
    call_asleep(MPI_Issend, terms.data(), 2, MPI_DOUBLE, 0, progress_tag, notices_);
  }
}

void Monitor::listen(const std::stop_token& stop) {
  std::vector<double> done(comm_.size());
  while (sleep_for(10ms, stop)) {
    for (int waiting = 1; waiting != 0;) {
      MPI_Status notice;
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, notices_, &waiting, &notice);
      if (waiting != 0) receive_notice(notice, done);
    }
    done.front() = done_;
    console_.progress(std::reduce(done.begin(), done.end()), total_);
  }
}

void Monitor::receive_notice(const MPI_Status& notice, std::vector<double>& done) {
  const int rank = notice.MPI_SOURCE;
  if (notice.MPI_TAG == progress_tag) {
    std::array<double, 2> terms = {};
    MPI_Recv(terms.data(), 2, MPI_DOUBLE, rank, progress_tag, notices_, MPI_STATUS_IGNORE);
    done[rank] = terms[0];
    total_ = terms[1];  // The root may have no rows.
    return;
  }
  int length = 0;
  MPI_Get_count(&notice, MPI_CHAR, &length);
  std::string text(length, ' ');
  MPI_Recv(text.data(), length, MPI_CHAR, rank, notice.MPI_TAG, notices_, MPI_STATUS_IGNORE);
  const std::size_t blank = text.find(' ');
  end_all({text.substr(blank + 1), text.substr(0, blank), notice.MPI_TAG});
}

void Monitor::fail(const cli::Failure& failure) {
  if (!comm_.is_root()) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> node = {};
    int length = 0;
    MPI_Get_processor_name(node.data(), &length);
    const std::string text = fmt::format("{} {} (rank {}, on {})", failure.code, failure.reason,
                                         comm_.rank(), node.data());
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, failure.status, notices_);
    // The root ends this rank, unless it hangs. Then this one reports the failure itself.
    for (const Stopwatch waiting; waiting.seconds() < 60; std::this_thread::sleep_for(10ms)) {
      int unused = 0;
      MPI_Iprobe(0, 0, notices_, &unused, MPI_STATUS_IGNORE);  // MPI sends only while it is called.
    }
  }
  end_all(failure);
}

void Monitor::end_all(const cli::Failure& failure) {
  ending_.lock();  // For good.
  cli::handle_signals(words_, false);
  cli::discard_unfinished();
  failure.report(console_, words_);
  MPI_Abort(comm_.handle(), failure.status);
  std::_Exit(failure.status);
}

void Monitor::finish() {
  // The root listens until the others have stopped sending.
  if (!comm_.is_root()) thread_ = {};
  comm_.barrier();
  thread_ = {};
}

}  // namespace skymodel::mpi
