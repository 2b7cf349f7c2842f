#include "mpi/watch.hpp"

#include <array>
#include <numeric>

namespace skymodel::mpi {
namespace {

using namespace std::chrono_literals;

/// A notice with any other tag is the reason for a failure, and the tag is its exit status.
constexpr int progress_tag = 0;

}  // namespace

Monitor::Monitor(World& world, cli::Console& console, cli::Words words)
    : world_(world), console_(console), words_(words) {
  MPI_Comm_dup(MPI_COMM_WORLD, &notices_);
  thread_ = std::thread(world.is_root() ? &Monitor::listen : &Monitor::tell, this);
}

void Monitor::progress(double done, double total) {
  total_ = total;
  done_ = done;
}

void Monitor::tell() {
  // So that the root gets at most a thousand notices a second.
  const auto interval = std::max(250ms, world_.size() * 1ms);
  for (double told = 0; rest(interval);) {
    const std::array<double, 2> terms = {done_, total_};
    if (terms[0] == std::exchange(told, terms[0])) continue;
    // Synchronous, so that none is on its way when the root stops listening.
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Issend(terms.data(), 2, MPI_DOUBLE, 0, progress_tag, notices_, &request);
    wait_asleep(request);
  }
}

void Monitor::listen() {
  std::vector<double> done(world_.size());
  while (rest(10ms)) {
    for (int waiting = 1; waiting != 0;) {
      MPI_Status notice;
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, notices_, &waiting, &notice);
      if (waiting != 0) hear(notice, done);
    }
    done.front() = done_;
    console_.progress(std::reduce(done.begin(), done.end()), total_);
  }
}

void Monitor::hear(const MPI_Status& notice, std::vector<double>& done) {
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
  std::string reason(length, ' ');
  MPI_Recv(reason.data(), length, MPI_CHAR, rank, notice.MPI_TAG, notices_, MPI_STATUS_IGNORE);
  end_all({reason, notice.MPI_TAG});
}

void Monitor::fail(const cli::Failure& failure) {
  if (!world_.is_root()) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> node = {};
    int length = 0;
    MPI_Get_processor_name(node.data(), &length);
    const std::string reason =
        fmt::format("{} (rank {}, on {})", failure.reason, world_.rank(), node.data());
    MPI_Send(reason.data(), static_cast<int>(reason.size()), MPI_CHAR, 0, failure.status, notices_);
    // Only a root that hangs lets this rank live to speak for itself.
    for (const Stopwatch waiting; waiting.seconds() < 60; std::this_thread::sleep_for(10ms)) {
      int unused = 0;
      MPI_Iprobe(0, 0, notices_, &unused, MPI_STATUS_IGNORE);  // MPI sends only while it is called.
    }
  }
  end_all(failure);
}

void Monitor::end_all(const cli::Failure& failure) {
  ending_.lock();  // For good.
  cli::handle_signals(false);
  cli::discard_unfinished();
  failure.report(console_, words_);
  MPI_Abort(MPI_COMM_WORLD, failure.status);
  std::_Exit(failure.status);
}

bool Monitor::rest(std::chrono::milliseconds time) {
  std::unique_lock lock(resting_);
  return !wake_.wait_for(lock, time, [&] { return stopping_; });
}

void Monitor::stop() {
  {
    const std::scoped_lock lock(resting_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Monitor::finish() {
  if (!world_.is_root()) stop();
  world_.wait_for_all();
  if (world_.is_root()) stop();
}

}  // namespace skymodel::mpi
