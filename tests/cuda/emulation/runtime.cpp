// The runtime's calls, and the queues behind its streams.

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "tests/cuda/emulation/emulation.hpp"
#include "tests/cuda/emulation/memory.hpp"
#include "tests/cuda/emulation/queues.hpp"
#include "tests/cuda/emulation/threads.hpp"

/// Becomes true when a stream gets to an event's record.
using Milestone = std::shared_ptr<bool>;

struct CUstream_st {
  struct Work {
    std::function<void()> run;
    Milestone after = nullptr;
  };

  bool ready() const { return !queue.empty() && (!queue.front().after || *queue.front().after); }

  int gpu;
  std::deque<Work> queue = {};
  bool destroyed = false;  ///< What is queued still runs.
  unsigned tiles_in_flight = 0;
  long last_launch = 0;  ///< Of those, by Record::calls.
};

struct CUevent_st {
  int gpu;
  Milestone latest = std::make_shared<bool>(true);
  CUstream_st* stream = nullptr;  ///< Of that record. It may have gone since.
};

namespace skymodel::emulation {

Machine machine;
Record record;

namespace {

std::mutex mutex;
std::mutex context_mutex;
std::mt19937 shuffler;
Memory memory;
std::vector<std::unique_ptr<CUstream_st>> streams;
std::size_t events = 0;
cudaError_t kernel_status = cudaSuccess;  ///< Heard at the next wait.
thread_local int current_gpu = 0;

/// Takes work from streams chosen at random, for as long as `wanted` holds.
void run_while(const std::function<bool()>& wanted) {
  CUstream_st* last = nullptr;
  while (wanted()) {
    std::vector<CUstream_st*> ready;
    for (const auto& stream : streams) {
      if (stream->ready()) ready.push_back(stream.get());
    }
    if (ready.empty()) break;
    // In bursts, so that one stream can get far ahead of another.
    if (last == nullptr || !last->ready() || shuffler() % 4 == 0) {
      last = ready[shuffler() % ready.size()];
    }
    memory.open(last->gpu);
    last->queue.front().run();
    last->queue.pop_front();
  }
  memory.open(host);
  std::erase_if(streams, [](const auto& each) { return each->destroyed && each->queue.empty(); });
}

cudaError_t enqueue(cudaStream_t stream, CUstream_st::Work work) {
  if (stream == nullptr || stream->gpu != current_gpu) return cudaErrorInvalidResourceHandle;
  stream->queue.push_back(std::move(work));
  const std::size_t busy =
      std::ranges::count_if(streams, [](const auto& each) { return !each->queue.empty(); });
  record.most_busy_streams = std::max(record.most_busy_streams, busy);
  // Work mostly waits until it is waited for, but may also start at once.
  if (shuffler() % (16 + stream->queue.size()) == 0) run_while([] { return shuffler() % 4 != 0; });
  return cudaSuccess;
}

int owner_of(const void* address) {
  const Memory::Allocation* const allocation = memory.find(address);
  return allocation != nullptr ? allocation->owner : host;
}

cudaError_t enqueue_copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t rows, cudaStream_t stream) {
  if (width == 0 || rows == 0 || width > std::min(to_pitch, from_pitch) ||
      !memory.holds(to, (rows - 1) * to_pitch + width) ||
      !memory.holds(from, (rows - 1) * from_pitch + width)) {
    return cudaErrorInvalidValue;
  }
  (owner_of(to) == host ? record.bytes_downloaded : record.bytes_uploaded) += width * rows;
  return enqueue(stream, {[=] {
                   for (std::size_t row = 0; row < rows; ++row) {
                     std::memcpy(static_cast<char*>(to) + row * to_pitch,
                                 static_cast<const char*>(from) + row * from_pitch, width);
                   }
                 }});
}

cudaError_t open_context(int gpu) {
  const std::scoped_lock lock(context_mutex);
  if ((machine.taken_by_others >> gpu & 1) != 0) return cudaErrorDevicesUnavailable;
  machine.contexts |= 1U << gpu;
  return cudaSuccess;
}

int get_device(int* device, int gpu) {
  *device = gpu;
  return 0;
}

int get_context_state(int device, unsigned* /*flags*/, int* active) {
  const std::scoped_lock lock(context_mutex);
  *active = static_cast<int>(machine.contexts >> device & 1);
  return 0;
}

cudaError_t release(void* address) {
  const std::scoped_lock lock(mutex);
  return memory.release(address) ? cudaSuccess : cudaErrorInvalidValue;
}

bool is_oldest_in_flight(const CUevent_st& event) {
  const std::scoped_lock lock(mutex);
  return std::ranges::none_of(streams, [&](const auto& other) {
    return other->tiles_in_flight > 0 && other->last_launch < event.stream->last_launch;
  });
}

bool within(dim3 size, dim3 most) {
  return std::min({size.x, size.y, size.z}) > 0 && size.x <= most.x && size.y <= most.y &&
         size.z <= most.z;
}

}  // namespace

cudaError_t call(const std::function<cudaError_t()>& body, const char* name) {
  const std::scoped_lock lock(mutex);
  ++record.calls;
  if (std::string_view(name) != "cudaGetDeviceCount") {
    if (const cudaError_t status = open_context(current_gpu); status != cudaSuccess) return status;
  }
  if (record.calls != machine.failing_call && !machine.crashed) return body();
  record.failed_call = name;
  return record.failed_call.ends_with("lloc") ? cudaErrorMemoryAllocation : cudaErrorLaunchFailure;
}

cudaError_t enqueue_work(cudaStream_t stream, std::function<void()> work) {
  return enqueue(stream, {std::move(work)});
}

bool is_on_gpu(const void* address) {
  return owner_of(address) == current_gpu;
}

void restart(const Machine& fresh) {
  machine = fresh;
  record = {};
  current_gpu = 0;
}

std::size_t living_resources() {
  return memory.count() + events + living_fft_plans() +
         std::ranges::count_if(streams, [](const auto& each) { return !each->destroyed; });
}

unsigned tiles_in_flight() {
  const std::scoped_lock lock(mutex);
  unsigned count = 0;
  for (const auto& stream : streams) count += stream->tiles_in_flight;
  return count;
}

std::size_t bytes_downloaded() {
  const std::scoped_lock lock(mutex);
  return record.bytes_downloaded;
}

std::size_t pending_work() {
  std::size_t count = 0;
  for (const auto& stream : streams) count += stream->queue.size();
  return count;
}

}  // namespace skymodel::emulation

using namespace skymodel::emulation;

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) return "out of memory";
  if (status == cudaErrorDevicesUnavailable) return "the device is busy or unavailable";
  if (status == cudaErrorInvalidConfiguration) return "invalid configuration argument";
  return status == cudaErrorLaunchFailure ? "unspecified launch failure" : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/, void* /*result*/) {
  const std::map<std::string_view, void*> functions = {
      {"cuDeviceGet", reinterpret_cast<void*>(get_device)},
      {"cuDevicePrimaryCtxGetState", reinterpret_cast<void*>(get_context_state)}};
  *address = functions.at(name);
  return open_context(current_gpu);
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] {
    if (machine.driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
    *count = machine.gpus;
    return machine.gpus > 0 ? cudaSuccess : cudaErrorNoDevice;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*gpu*/) {
  *properties = {"Emulation on the host", machine.gpu_bytes, 0, 0};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*gpu*/) {
  *value = std::array{machine.multiprocessors, 9, 0, machine.double_cost}.at(attribute);
  return cudaSuccess;
}

/// Every emulated call returns its own error, and none is kept.
cudaError_t cudaGetLastError() {
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* gpu) {
  *gpu = current_gpu;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  if (gpu < 0 || gpu >= machine.gpus) return cudaErrorInvalidDevice;
  const cudaError_t status = open_context(gpu);
  if (status == cudaSuccess) current_gpu = gpu;
  return status;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *total = machine.gpu_bytes;
    *free = *total - memory.bytes_of(current_gpu);
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return call([&] {
    if (memory.bytes_of(current_gpu) + bytes > machine.gpu_bytes) return cudaErrorMemoryAllocation;
    *address = memory.allocate(current_gpu, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  return call([&] {
    if (!machine.can_pin) return cudaErrorMemoryAllocation;
    *address = memory.allocate(host, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* address) {
  return release(address);
}

cudaError_t cudaFreeHost(void* address) {
  return release(address);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&] {
    const int owner = owner_of(address);
    *attributes = {owner == host ? cudaMemoryTypeHost : cudaMemoryTypeDevice, owner};
    if (memory.find(address) == nullptr) attributes->type = cudaMemoryTypeUnregistered;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] {
    *stream = streams.emplace_back(new CUstream_st{current_gpu}).get();
    ++record.streams_created;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(mutex);
  stream->destroyed = true;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  // It waits even when it is made to fail, as a real one fails only once its work is dead.
  std::unique_lock lock(mutex);
  run_while([&] { return !stream->queue.empty(); });
  stream->tiles_in_flight = 0;
  lock.unlock();
  return call([] { return std::exchange(kernel_status, cudaSuccess); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    return enqueue(stream, {[] {}, machine.skips_stream_waits ? nullptr : event->latest});
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] {
    *event = new CUevent_st{current_gpu};
    ++events;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const std::scoped_lock lock(mutex);
  delete event;
  --events;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    if (event->gpu != current_gpu) return cudaErrorInvalidResourceHandle;
    event->latest = std::make_shared<bool>(false);
    event->stream = stream;
    return enqueue(stream, {[reached = event->latest] { *reached = true; }});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  while (machine.finishes_in_order && !is_oldest_in_flight(*event))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (machine.before_wait) machine.before_wait();
  return call([&] {
    for (const auto& stream : streams) {
      if (stream.get() == event->stream) stream->tiles_in_flight = 0;
    }
    run_while([&] { return !*event->latest && !machine.skips_event_waits; });
    return std::exchange(kernel_status, cudaSuccess);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call([&] { return enqueue_copy(to, bytes, from, bytes, bytes, 1, stream); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return emulated_launch([=] { std::memset(to, value, bytes); }, 1, 1, 0, stream, "memset");
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t rows,
                              cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return call([&] { return enqueue_copy(to, to_pitch, from, from_pitch, width, rows, stream); });
}

cudaError_t emulated_launch(std::function<void()> thread, dim3 blocks, dim3 threads,
                            std::size_t shared_bytes, cudaStream_t stream, const char* job,
                            void* kernel) {
  const auto body = [&] {
    if (!within(blocks, {0x7fffffff, 65535, 65535}) || !within(threads, {1024, 1024, 64}) ||
        threads.x * threads.y * threads.z > most_threads || shared_bytes > most_shared_bytes) {
      return cudaErrorInvalidConfiguration;
    }
    ++record.launches[job];
    if (kernel != nullptr) record.kernels.insert(kernel);
    if (shared_bytes > 0 && stream != nullptr) {
      const unsigned tiles = blocks.x * blocks.y * blocks.z;
      record.most_tiles = std::max(record.most_tiles, tiles);
      stream->tiles_in_flight = std::max(stream->tiles_in_flight, tiles);
      stream->last_launch = record.calls;
    }
    record.gpus_launched_on |= 1U << current_gpu;
    const Launch launch = {std::move(thread), blocks, threads, shared_bytes, current_gpu};
    return enqueue(stream, {[launch] {
                     if (!run(launch, shuffler)) kernel_status = cudaErrorLaunchFailure;
                   }});
  };
  return call(body, "launch");
}
