// FFTW stands in for cuFFT, as work that is queued in the plan's stream. Each grid passes through
// the work area, which is as large as cuFFT's usually is. As there, some sizes need none.

#include <cstring>
#include <map>
#include <memory>
#include <string_view>

#include <cufft.h>

#include "cpu/fft.hpp"
#include "cpu/packed_sources.hpp"
#include "tests/cuda/emulation/emulation.hpp"
#include "tests/cuda/emulation/queues.hpp"

namespace skymodel::emulation {
namespace {

struct FftPlan {
  std::size_t grid_bytes() const {
    return size * (type == CUFFT_C2C ? sizeof(cufftComplex) : sizeof(cufftDoubleComplex));
  }

  std::size_t work_bytes() const {
    return std::has_single_bit(static_cast<unsigned>(size)) && size <= 4096 ? 0
                                                                            : batch * grid_bytes();
  }

  int gpu = 0;
  bool allocates = true;
  int size = 0;
  cufftType type = CUFFT_C2C;
  int batch = 0;
  void* work_area = nullptr;
  cudaStream_t stream = nullptr;
};

std::map<cufftHandle, FftPlan> fft_plans;
cufftHandle next_handle = 0;

int gpu_in_use() {
  int gpu = 0;
  cudaGetDevice(&gpu);
  return gpu;
}

/// A plan may be used only while its own GPU is current.
cufftResult with_plan(cufftHandle handle, const std::function<bool(FftPlan&)>& body,
                      const char* name = __builtin_FUNCTION()) {
  const auto checked = [&] {
    FftPlan& plan = fft_plans.at(handle);
    return plan.gpu == gpu_in_use() && body(plan) ? cudaSuccess : cudaErrorInvalidValue;
  };
  return call(checked, name) == cudaSuccess ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

template <typename Real>
void transform(const FftPlan& plan, const std::byte* in, std::byte* out) {
  static std::map<int, cpu::Fft<Real>> ffts;
  const cpu::Fft<Real>& fft = ffts.try_emplace(plan.size, plan.size).first->second;
  AlignedArray<Real> before(2 * plan.size);
  AlignedArray<Real> after(2 * plan.size);
  const std::size_t bytes = plan.grid_bytes();
  if (plan.work_bytes() > 0)
    in = static_cast<std::byte*>(std::memcpy(plan.work_area, in, plan.work_bytes()));
  for (int grid = 0; grid < plan.batch; ++grid) {
    std::memcpy(before.data(), in + grid * bytes, bytes);
    fft(before.data(), after.data());
    const bool faulty = plan.gpu == machine.gpu_with_faulty_fft;
    std::memcpy(out + grid * bytes, faulty ? before.data() : after.data(), bytes);
  }
}

template <typename Real>
bool enqueue_transform(cufftHandle handle, const FftPlan& plan, void* in, void* out,
                       int direction) {
  if (!is_on_gpu(plan.work_area) || direction != CUFFT_INVERSE ||
      plan.grid_bytes() != 2 * sizeof(Real) * plan.size) {
    return false;
  }
  ++record.launches["cuFFT"];
  return enqueue_work(plan.stream, [=] {
           static_cast<void>(fft_plans.at(handle));  // It must outlive its work.
           transform<Real>(plan, static_cast<std::byte*>(in), static_cast<std::byte*>(out));
         }) == cudaSuccess;
}

}  // namespace

std::size_t living_fft_plans() {
  return fft_plans.size();
}

}  // namespace skymodel::emulation

namespace emulation = skymodel::emulation;

cufftResult cufftCreate(cufftHandle* plan) {
  const cudaError_t status = emulation::call([&] {
    emulation::fft_plans[*plan = emulation::next_handle++].gpu = emulation::gpu_in_use();
    return cudaSuccess;
  });
  return status == cudaSuccess ? CUFFT_SUCCESS : CUFFT_ALLOC_FAILED;
}

cufftResult cufftDestroy(cufftHandle plan) {
  return emulation::fft_plans.erase(plan) == 1 ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  return emulation::with_plan(plan, [&](emulation::FftPlan& own) {
    own.allocates = allocates != 0;
    return true;
  });
}

/// Refuses a plan that would take memory of its own.
cufftResult cufftMakePlan1d(cufftHandle plan, int size, cufftType type, int batch,
                            std::size_t* work_bytes) {
  return emulation::with_plan(plan, [&](emulation::FftPlan& own) {
    own = {own.gpu, own.allocates, size, type, batch};
    *work_bytes = own.work_bytes();
    ++emulation::record.fft_plans_made;
    return !own.allocates && size > 0 && batch > 0;
  });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* area) {
  return emulation::with_plan(plan, [&](emulation::FftPlan& own) {
    own.work_area = area;
    return true;
  });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return emulation::with_plan(plan, [&](emulation::FftPlan& own) {
    own.stream = stream;
    return true;
  });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  return emulation::with_plan(plan, [&](const emulation::FftPlan& own) {
    return emulation::enqueue_transform<float>(plan, own, in, out, direction);
  });
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                         int direction) {
  return emulation::with_plan(plan, [&](const emulation::FftPlan& own) {
    return emulation::enqueue_transform<double>(plan, own, in, out, direction);
  });
}

void* dlopen(const char* name, int /*flags*/) {
  const bool found = emulation::machine.has_cufft && std::string_view(name) == "libcufft.so.12";
  return found ? &emulation::fft_plans : nullptr;
}

void* dlsym(void* /*library*/, const char* name) {
#define SKYMODEL_EXPORTED(function) \
  { #function, reinterpret_cast < void*>(function) }
  static const std::map<std::string_view, void*> symbols = {
      SKYMODEL_EXPORTED(cufftCreate),      SKYMODEL_EXPORTED(cufftDestroy),
      SKYMODEL_EXPORTED(cufftMakePlan1d),  SKYMODEL_EXPORTED(cufftSetAutoAllocation),
      SKYMODEL_EXPORTED(cufftSetWorkArea), SKYMODEL_EXPORTED(cufftSetStream),
      SKYMODEL_EXPORTED(cufftExecC2C),     SKYMODEL_EXPORTED(cufftExecZ2Z)};
  return symbols.at(name);
}

const char* dlerror() {
  return "libcufft.so.12: cannot open shared object file";
}
