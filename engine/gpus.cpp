#include "engine/gpus.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "cuda/cuda.hpp"
#include "engine/distributed.hpp"
#include "engine/options.hpp"

namespace skymodel {
namespace {

LocalRank own_rank;

/// GPUs are assigned round-robin to the node's ranks, which share them if there are too few.
std::vector<int> own_among(const std::vector<int>& gpus) {
  std::vector<int> own;
  for (std::size_t at = own_rank.index % gpus.size(); at < gpus.size(); at += own_rank.count) {
    own.push_back(gpus[at]);
  }
  return own;
}

}  // namespace

std::vector<int> gpus_named(std::string_view device) {
  if (device == "cuda") return {0};
  constexpr std::string_view prefix = "cuda:";
  std::set<int> gpus;
  bool well_formed = device.starts_with(prefix);
  for (std::size_t first = prefix.size(); well_formed && first <= device.size();) {
    const std::size_t last = std::min(device.find(',', first), device.size());
    int gpu = -1;
    const char* const end = std::from_chars(device.data() + first, device.data() + last, gpu).ptr;
    well_formed = end == device.data() + last && gpu >= 0 && gpus.insert(gpu).second;
    first = last + 1;
  }
  if (!well_formed) {
    fail(ErrorKind::usage,
         "the device is {}; it must be auto, cpu, cuda, or cuda: and a list of different GPU "
         "numbers, such as cuda:0,1",
         quote(device));
  }
  return {gpus.begin(), gpus.end()};
}

void validate_device(std::string_view device) {
  if (device != "auto" && device != "cpu") gpus_named(device);
}

std::vector<int> named_gpus(const Options& options) {
  const cuda::Inventory inventory = cuda::inventory();
  if (inventory.gpus == 0) {
    fail(ErrorKind::device, "there is no CUDA device: {}; use the device \"cpu\"",
         inventory.why_unavailable);
  }
  if (options.device == "cuda") return {own_rank.index % inventory.gpus};
  const std::vector<int> named = gpus_named(options.device);
  if (named.back() >= inventory.gpus) {
    fail(ErrorKind::device, "there is no cuda:{}; the GPUs here are numbered from 0 to {}",
         named.back(), inventory.gpus - 1);
  }
  return own_among(named);
}

const CostModel& costs_on(const std::vector<int>& gpus, bool has_fft) {
  return gpu_costs(has_fft, cuda::speed_of(gpus.front()));
}

void require_cufft(Method method) {
  if (cuda::why_no_cufft().empty()) return;
  fail(ErrorKind::device,
       "the {} method needs cuFFT on a GPU, but {}; install it or add its folder to "
       "LD_LIBRARY_PATH, or use another method or the device \"cpu\"",
       to_string(method), cuda::why_no_cufft());
}

void try_each_gpu(const std::function<void(int)>& use, Warnings& warnings) {
  const cuda::Inventory inventory = cuda::inventory();
  if (inventory.broken) {
    warnings.push_back(warning("gpu-unused", "{}; no GPU is used", inventory.why_unavailable));
  }
  if (inventory.gpus == 0) return;
  std::vector<int> all(inventory.gpus);
  std::iota(all.begin(), all.end(), 0);
  for (const int gpu : own_among(all)) {
    try {
      return use(gpu);
    } catch (const Error& error) {
      warnings.push_back(warning("gpu-unused", "{}; that GPU is not used", error.what()));
    }
  }
}

void set_local_rank(LocalRank local_rank) {
  own_rank = local_rank;
}

}  // namespace skymodel
