#include <numeric>

#include "cuda/cuda.hpp"
#include "tests/cuda/problems.hpp"

namespace skymodel::test {
namespace {

auto as_users_get(Method method) {
  return [=](const Problem& problem, double accuracy) {
    // Kept, or pinning memory for each of hundreds of plans would be most of the run.
    static const auto ready = cuda::keep_gpus_ready();
    return on_gpus(problem, method, accuracy, {0}, {});
  };
}

std::unique_ptr<Engine> on_every_gpu(const Problem& problem, double accuracy) {
  std::vector<int> gpus(cuda::inventory().gpus);
  std::iota(gpus.begin(), gpus.end(), 0);
  return on_gpus(problem, Method::direct, accuracy, gpus, small_chunks);
}

}  // namespace

const char* const tested_device = "cuda";

std::vector<Variant> fast_variants() {
  const auto why_unavailable = [] { return cuda::inventory().why_unavailable; };
  return {{"gpu", as_users_get(Method::direct), why_unavailable},
          {"gpu_factored", as_users_get(Method::factored), why_unavailable},
          {"gpu_delay", as_users_get(Method::delay), why_unavailable},
          {"gpu_grid", as_users_get(Method::grid), why_unavailable},
          {"every_gpu", on_every_gpu, why_unavailable}};
}

}  // namespace skymodel::test
