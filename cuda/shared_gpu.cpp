#include "cuda/shared_gpu.hpp"

#include "cuda/cuda.hpp"

namespace skymodel::cuda {
namespace {

using KeptGpus = std::set<std::shared_ptr<SharedGpu>>;

struct Registry {
  std::mutex mutex;
  std::map<int, std::weak_ptr<SharedGpu>> living;
  std::weak_ptr<KeptGpus> kept;
};

Registry& registry() {
  static Registry the_one;
  return the_one;
}

}  // namespace

std::shared_ptr<SharedGpu> SharedGpu::of(int gpu) {
  const std::scoped_lock lock(registry().mutex);
  std::weak_ptr<SharedGpu>& known = registry().living[gpu];
  std::shared_ptr<SharedGpu> shared = known.lock();
  if (!shared) known = shared = std::make_shared<SharedGpu>(gpu);
  if (const std::shared_ptr<KeptGpus> kept = registry().kept.lock()) kept->insert(shared);
  return shared;
}

Workspace& SharedGpu::workspace(const StreamOptions& options) {
  const std::scoped_lock lock(mutex_);
  return workspaces_.try_emplace(options, gpu_, options).first->second;
}

TableBuffer& SharedGpu::table_buffer(const StreamOptions& options) {
  const std::scoped_lock lock(mutex_);
  return table_buffers_.try_emplace(options, gpu_, options.table_bytes).first->second;
}

std::shared_ptr<const Fft> SharedGpu::fft(int size, bool in_float, std::size_t work_bytes) {
  // Each holds some of the GPU's memory, so a long series of different plans must not keep all.
  constexpr std::size_t most_kept = 32;
  const std::scoped_lock lock(mutex_);
  const std::tuple key(size, in_float, work_bytes);
  if (const auto known = ffts_.find(key); known != ffts_.end()) return known->second;
  if (ffts_.size() >= most_kept)
    std::erase_if(ffts_, [](const auto& each) { return each.second.use_count() == 1; });
  return ffts_.emplace(key, std::make_shared<Fft>(gpu_, size, in_float, work_bytes)).first->second;
}

void SharedGpu::test_once(const std::string& name, const std::function<void()>& test) {
  std::unique_lock lock(mutex_);
  if (passed_.contains(name)) return;
  lock.unlock();  // The test makes plans of its own.
  test();
  lock.lock();
  passed_.insert(name);
}

void test_once(int gpu, const std::string& name, const std::function<void()>& test) {
  SharedGpu::of(gpu)->test_once(name, test);
}

std::shared_ptr<void> keep_gpus_ready() {
  const std::scoped_lock lock(registry().mutex);
  std::shared_ptr<KeptGpus> kept = registry().kept.lock();
  if (!kept) registry().kept = kept = std::make_shared<KeptGpus>();
  return kept;
}

}  // namespace skymodel::cuda
