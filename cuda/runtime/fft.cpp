#include "cuda/runtime/fft.hpp"

#include <algorithm>
#include <bit>

#include <cufft.h>
#include <dlfcn.h>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"
#include "cuda/runtime/calls.hpp"

namespace skymodel::cuda {

/// Loaded on first use, so that the program starts without it, and never unloaded.
class Cufft {
  template <typename Function>
  Function* find(const char* name) const {
    void* const address = library_ == nullptr ? nullptr : dlsym(library_, name);
    if (address != nullptr) return reinterpret_cast<Function*>(address);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps one message for each thread.
    const char* const reason = dlerror();
    fail(ErrorKind::device, "cuFFT could not be loaded ({})", reason);
  }

  void* library_ = dlopen(fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR).c_str(), RTLD_NOW);

 public:
#define SKYMODEL_FROM_CUFFT(name) decltype(::name)* const name = find<decltype(::name)>(#name)
  SKYMODEL_FROM_CUFFT(cufftCreate);
  SKYMODEL_FROM_CUFFT(cufftDestroy);
  SKYMODEL_FROM_CUFFT(cufftSetAutoAllocation);
  SKYMODEL_FROM_CUFFT(cufftMakePlan1d);
  SKYMODEL_FROM_CUFFT(cufftSetWorkArea);
  SKYMODEL_FROM_CUFFT(cufftSetStream);
  SKYMODEL_FROM_CUFFT(cufftExecC2C);
  SKYMODEL_FROM_CUFFT(cufftExecZ2Z);
#undef SKYMODEL_FROM_CUFFT
};

namespace {

void check_fft(cufftResult status, std::string_view call, int gpu) {
  if (status == CUFFT_SUCCESS) return;
  forget_error();
  if (status == CUFFT_ALLOC_FAILED) {
    fail(ErrorKind::device, "cuda:{}: {} failed: out of memory", gpu, call);
  }
  fail(ErrorKind::device, "cuda:{}: {} failed with cufftResult {}", gpu, call,
       static_cast<int>(status));
}

}  // namespace

std::string why_no_cufft() {
  try {
    const Cufft library;
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

Fft::Fft(int gpu, int size, bool in_float, std::size_t work_bytes)
    : library_(std::make_shared<Cufft>()), gpu_(gpu), size_(size), in_float_(in_float) {
  const std::size_t grid_bytes =
      size * (in_float ? sizeof(cufftComplex) : sizeof(cufftDoubleComplex));
  constexpr std::size_t alignment = 256;  // What cudaMalloc gives, and cuFFT may count on.
  // A chunk with fewer grids takes the next plan up, so at most half of the work is wasted.
  constexpr int sizes = 6;
  for (std::size_t most = std::bit_floor(work_bytes / grid_bytes); most > 0; most /= 2) {
    const std::size_t all_grids = round_up(most * grid_bytes, alignment);
    std::size_t work_area = 0;
    for (int halvings = 0; halvings < sizes && most >> halvings > 0; ++halvings) {
      work_area = std::max(work_area, add_plan(static_cast<int>(most >> halvings)));
      if (all_grids + work_area > work_bytes) break;
    }
    // Small sizes need no work area, and the grids may then fill the space. cuFFT is still given an
    // address within it.
    work_area_offset_ = work_area == 0 ? 0 : all_grids;
    if (all_grids + work_area <= work_bytes) return;
    plans_.clear();
  }
  fail(ErrorKind::device,
       "cuda:{}: too little memory is free for an FFT of {} bytes; free some, or "
       "use another method",
       gpu, grid_bytes);
}

std::size_t Fft::add_plan(int batch) {
  const GpuGuard current(gpu_);
  auto handle = std::make_unique<cufftHandle>();
  check_fft(library_->cufftCreate(handle.get()), "cufftCreate", gpu_);
  const auto destroy = [gpu = gpu_, library = library_](cufftHandle* plan) {
    tidy_up(gpu, [&] { return library->cufftDestroy(*plan) == CUFFT_SUCCESS; });
    delete plan;
  };
  const cufftHandle plan = *(plans_[batch] = Owned<int>(handle.release(), destroy));
  check_fft(library_->cufftSetAutoAllocation(plan, 0), "cufftSetAutoAllocation", gpu_);
  std::size_t work_area_bytes = 0;
  check_fft(library_->cufftMakePlan1d(plan, size_, in_float_ ? CUFFT_C2C : CUFFT_Z2Z, batch,
                                      &work_area_bytes),
            "cufftMakePlan1d", gpu_);
  return work_area_bytes;
}

void Fft::enqueue(std::byte* work, int count, const Stream& stream) const {
  const GpuGuard current(gpu_);
  const std::scoped_lock lock(mutex_);
  const cufftHandle plan = *plans_.lower_bound(count)->second;
  check_fft(library_->cufftSetStream(plan, stream.handle()), "cufftSetStream", gpu_);
  check_fft(library_->cufftSetWorkArea(plan, work + work_area_offset_), "cufftSetWorkArea", gpu_);
  if (in_float_) {
    auto* const grids = reinterpret_cast<cufftComplex*>(work);
    check_fft(library_->cufftExecC2C(plan, grids, grids, CUFFT_INVERSE), "cufftExecC2C", gpu_);
  } else {
    auto* const grids = reinterpret_cast<cufftDoubleComplex*>(work);
    check_fft(library_->cufftExecZ2Z(plan, grids, grids, CUFFT_INVERSE), "cufftExecZ2Z", gpu_);
  }
}

}  // namespace skymodel::cuda
