#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>

// CUDA on the host, for tests. It is as awkward as a real GPU is allowed to be:
//  - A block's threads are fibers that run in a shuffled order from one barrier to the next.
//  - Streams are queues that run late, interleaved in a shuffled order that only events constrain.
//  - New memory, shared memory included, holds NaN, and an allocation ends at a forbidden page.
//  - A GPU's memory can be touched only by that GPU's own kernels and copies.
//  - To make a GPU current, or to use it, opens a context there. A GPU may be in exclusive mode.
//  - Launch limits are enforced, and nothing waits implicitly, not even cudaFree.

namespace skymodel::emulation {

/// Set it while no plan exists.
struct Machine {
  int gpus = 2;
  std::size_t gpu_bytes = std::size_t{16} << 30;
  int driver_version = 13000;  ///< 0: no driver.
  bool has_cufft = true;
  bool can_pin = true;
  int multiprocessors = 2;
  int double_cost = 2;
  /// One bit for each GPU: those where this process has a context, and those in exclusive mode
  /// where another process has.
  unsigned contexts = 0;
  unsigned taken_by_others = 0;

  /// Makes the call fail that brings Record::calls to this. Releases do not count.
  long failing_call = 0;
  bool crashed = false;  ///< Makes all such calls fail.
  /// The GPU whose __sincosf gives the sine the wrong sign.
  int miscalculating_gpu = -1;
  int gpu_with_faulty_fft = -1;
  /// No thread's wait for an event ends before those for chunks that were queued earlier.
  bool finishes_in_order = false;
  /// Called as a thread starts to wait for an event. Other threads may queue work meanwhile.
  std::function<void()> before_wait = {};

  // Each of these has the effect of deleting a line from the engine.
  int skipped_barrier = -1;  ///< In a loop with two barriers, 0 is the first and 1 the second.
  bool skips_event_waits = false;
  bool skips_stream_waits = false;
};

struct Record {
  long calls = 0;
  std::string failed_call = {};
  std::size_t bytes_uploaded = 0;
  std::size_t bytes_downloaded = 0;
  std::size_t streams_created = 0;
  std::size_t most_busy_streams = 0;  ///< With work queued at the same moment.
  unsigned most_tiles = 0;            ///< The thread blocks of one launch that uses shared memory.
  unsigned gpus_launched_on = 0;      ///< One bit for each.
  /// By the mangled type of the kernel's argument, or "cuFFT".
  std::map<std::string, int> launches = {};
  std::set<void*> kernels = {};  ///< That have been launched.
  std::size_t fft_plans_made = 0;
};

extern Machine machine;
extern Record record;

/// Starts afresh, as a new process would. No plan may exist.
void restart(const Machine& fresh = {});

/// Allocations, streams, events and cuFFT's plans.
std::size_t living_resources();

/// The thread blocks that could run now on a GPU which is slower than the host: for each stream,
/// Record::most_tiles since the host last waited for it.
unsigned tiles_in_flight();

/// Record::bytes_downloaded, for a thread that may race with others.
std::size_t bytes_downloaded();

/// Copies, launches and waits that are queued and have not run.
std::size_t pending_work();

}  // namespace skymodel::emulation
