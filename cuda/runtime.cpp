#include "cuda/runtime.hpp"

#include "core/fail.hpp"
#include "cuda/calls.hpp"
#include "cuda/cuda.hpp"

namespace skymodel::cuda {
namespace {

template <typename T>
Owned<T> own(int card, T* resource, cudaError_t (*release)(T*)) {
  return {resource,
          [=](T* owned) { tidy_up(card, [&] { return release(owned) == cudaSuccess; }); }};
}

std::string version_name(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Survey why_no_cards(cudaError_t status) {
  forget_error();
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0 ||
      status == cudaErrorStubLibrary) {
    return {.obstacle = "no NVIDIA driver is installed"};
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return {.obstacle = "the NVIDIA driver finds no GPU"};
  }
  if (status == cudaErrorInsufficientDriver) {
    return {.obstacle = fmt::format("the NVIDIA driver is for CUDA {}, and this build needs {}",
                                    version_name(driver), version_name(CUDART_VERSION)),
            .broken = true};
  }
  return {.obstacle = fmt::format("cudaGetDeviceCount failed: {}", cudaGetErrorString(status)),
          .broken = true};
}

}  // namespace

void check(cudaError_t status, std::string_view call, int card) {
  if (status == cudaSuccess) return;
  forget_error();
  fail(ErrorKind::device, "cuda:{}: {} failed: {}", card, call, cudaGetErrorString(status));
}

OnCard::OnCard(int card) : card_(card) {
  check(cudaGetDevice(&previous_), "cudaGetDevice", card);
  check(cudaSetDevice(card), "cudaSetDevice", card);
}

OnCard::~OnCard() {
  // This fails if the caller's card is full or taken, which is no concern of work on another.
  if (previous_ != card_ && cudaSetDevice(previous_) != cudaSuccess) forget_error();
}

Buffer Buffer::on_card(int card, std::size_t bytes) {
  const OnCard current(card);
  void* memory = nullptr;
  if (bytes > 0)
    check(cudaMalloc(&memory, bytes), fmt::format("cudaMalloc of {} bytes", bytes), card);
  return {own(card, memory, cudaFree), bytes};
}

Buffer Buffer::pinned(int card, std::size_t bytes) {
  const OnCard current(card);
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable),
        fmt::format("cudaHostAlloc of {} bytes", bytes), card);
  return {own(card, memory, cudaFreeHost), bytes};
}

Buffer Buffer::upload(int card, const void* source, std::size_t bytes) {
  Buffer buffer = on_card(card, bytes);
  if (bytes == 0) return buffer;
  // Not cudaMemcpy, which may return before pageable data have arrived.
  const Stream stream(card);
  stream.copy(buffer.data(), source, bytes);
  stream.synchronize();
  return buffer;
}

Event::Event(int card) : card_(card) {
  const OnCard current(card);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
        "cudaEventCreateWithFlags", card);
  handle_ = own(card, event, cudaEventDestroy);
}

void Event::wait() const {
  const OnCard current(card_);
  check(cudaEventSynchronize(handle_.get()), "cudaEventSynchronize", card_);
}

Stream::Stream(int card) : card_(card) {
  const OnCard current(card);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags",
        card);
  handle_ = own(card, stream, cudaStreamDestroy);
}

Stream Stream::borrow(int card, void* handle) {
  return {card, {static_cast<cudaStream_t>(handle), [](cudaStream_t) {}}};
}

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  const OnCard current(card_);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle()), "cudaMemcpyAsync", card_);
}

void Stream::copy(Pitched<std::byte> to, Pitched<const std::byte> from, std::size_t width,
                  std::size_t rows) const {
  if (to.pitch == width && from.pitch == width) return copy(to.first, from.first, width * rows);
  const OnCard current(card_);
  check(cudaMemcpy2DAsync(to.first, to.pitch, from.first, from.pitch, width, rows,
                          cudaMemcpyDefault, handle()),
        "cudaMemcpy2DAsync", card_);
}

void Stream::clear(const Buffer& buffer) const {
  const OnCard current(card_);
  check(cudaMemsetAsync(buffer.data(), 0, buffer.bytes(), handle()), "cudaMemsetAsync", card_);
}

void Stream::mark(const Event& event) const {
  const OnCard current(card_);
  check(cudaEventRecord(event.handle_.get(), handle()), "cudaEventRecord", card_);
}

void Stream::follow(const Event& event) const {
  const OnCard current(card_);
  check(cudaStreamWaitEvent(handle(), event.handle_.get(), 0), "cudaStreamWaitEvent", card_);
}

void Stream::synchronize() const {
  const OnCard current(card_);
  check(cudaStreamSynchronize(handle()), "cudaStreamSynchronize", card_);
}

void Stream::drain() const noexcept {
  tidy_up(card_, [&] { return cudaStreamSynchronize(handle()) == cudaSuccess; });
}

Location locate(int card, const void* address) {
  const OnCard current(card);
  cudaPointerAttributes attributes = {};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes", card);
  if (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged) {
    return {.card = attributes.device};
  }
  return {.pinned = attributes.type == cudaMemoryTypeHost};
}

std::size_t free_bytes(int card) {
  const OnCard current(card);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo", card);
  return free;
}

Survey survey() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) return why_no_cards(status);
  return {.cards = count};
}

std::string describe(int card) {
  cudaDeviceProp properties = {};
  check(cudaGetDeviceProperties(&properties, card), "cudaGetDeviceProperties", card);
  return fmt::format("{}, sm_{}{}, {:.1f} GiB", properties.name, properties.major, properties.minor,
                     static_cast<double>(properties.totalGlobalMem) / (1 << 30));
}

void in_new_stream(int card, const std::function<void(void*)>& work) {
  const Stream stream(card);
  work(stream.handle());
  stream.synchronize();
}

}  // namespace skymodel::cuda
