#include "pipeline/stream.hpp"

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <vector>

#include <omp.h>

#include "core/base/threads.hpp"
#include "engine/short_work.hpp"

namespace skymodel::io {
namespace {

/// Counts the blocks that one thread has finished with, for the next thread to wait on.
class Handover {
 public:
  explicit Handover(std::size_t ready = 0) : ready_(ready) {}

  void give() {
    change([&] { ready_ += 1; });
  }

  /// No more will be given.
  void close() {
    change([&] { closed_ = true; });
  }

  /// Also takes back those that are waiting.
  void cancel() {
    change([&] { cancelled_ = true; });
  }

  bool would_wait() {
    const std::scoped_lock lock(mutex_);
    return !decided();
  }

  /// Waits for a block. False if none will come.
  bool take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return decided(); });
    if (cancelled_ || ready_ == 0) return false;
    ready_ -= 1;
    return true;
  }

 private:
  bool decided() const { return ready_ > 0 || closed_ || cancelled_; }

  void change(const auto& how) {
    const std::scoped_lock lock(mutex_);
    how();
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t ready_;
  bool closed_ = false;
  bool cancelled_ = false;
};

/// Idle OpenMP threads spin for milliseconds, on cores that the reader and the writer need.
void release_team() {
  omp_pause_resource(omp_pause_soft, omp_get_initial_device());
}

/// Blocks go round from the reader to the calling thread, to the writer, and back.
class Stream {
 public:
  explicit Stream(std::size_t blocks) : blocks_(blocks), to_read_(blocks) {}

  /// What it throws is seen only after the blocks before have been computed, so that a file's first
  /// fault is the one that is reported.
  void read(BlockSource& source) try {
    for (std::size_t step = 0; to_read_.take() && source.read(block_for(step)); ++step) {
      to_compute_.give();
    }
    to_compute_.close();
  } catch (...) {
    to_compute_.close();
    throw;
  }

  void compute(const std::function<void(Block&)>& process, Load load,
               const std::function<void(Block&)>& start) {
    const std::size_t lag = start ? 1 : 0;
    std::size_t queued = 0;  // The blocks on end that were there before they were wanted.
    for (std::size_t step = 0;; ++step) {
      queued = to_compute_.would_wait() ? 0 : queued + 1;
      if (queued == 0) release_team();
      const bool more = to_compute_.take();
      if (more && start) start(block_for(step));
      // A few may be only the reader catching up.
      const bool alone = load == Load::light && queued <= 2 * blocks_in_flight;
      const ShortWork short_work(alone ? 0 : INFINITY);
      if (step >= lag && (more || start)) {
        process(block_for(step - lag));
        to_write_.give();
      }
      if (!more) break;
    }
    release_team();
  }

  void write(BlockSink& sink) try {
    for (std::size_t step = 0; to_write_.take(); ++step) {
      sink.write(block_for(step));
      to_read_.give();
    }
  } catch (...) {
    cancel();
    throw;
  }

  void close() { to_write_.close(); }

  void cancel() {
    for (Handover* each : {&to_read_, &to_compute_, &to_write_}) each->cancel();
  }

 private:
  Block& block_for(std::size_t step) { return blocks_[step % blocks_.size()]; }

  std::vector<Block> blocks_;
  Handover to_read_;
  Handover to_compute_;
  Handover to_write_;
};

}  // namespace

void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            const std::function<void()>& on_failure, Load load,
            const std::function<void(Block&)>& start) {
  Stream blocks(blocks_in_flight + (start ? 1 : 0));
  // Declared after the blocks: if anything throws, these wait for their threads first.
  std::future<void> reading;
  std::future<void> writing;
  try {
    reading = in_background([&] { blocks.read(source); });
    writing = in_background([&] { blocks.write(sink); });
    blocks.compute(compute, load, start);
    blocks.close();
    reading.get();
    writing.get();
    sink.flush();
  } catch (...) {
    blocks.cancel();
    if (on_failure) on_failure();
    throw;
  }
}

}  // namespace skymodel::io
