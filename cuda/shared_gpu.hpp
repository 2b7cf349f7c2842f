#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "cuda/jones/table_buffer.hpp"
#include "cuda/runtime/fft.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::cuda {

/// What is slow to make, and so is made once for all the plans on a GPU. It goes with the last of
/// them, unless keep_gpus_ready() holds it. Threads may share it.
class SharedGpu {
 public:
  static std::shared_ptr<SharedGpu> of(int gpu);

  explicit SharedGpu(int gpu) : gpu_(gpu) {}

  Workspace& workspace(const StreamOptions& options);
  TableBuffer& table_buffer(const StreamOptions& options);
  std::shared_ptr<const Fft> fft(int size, bool in_float, std::size_t work_bytes);
  void test_once(const std::string& name, const std::function<void()>& test);

 private:
  int gpu_;
  std::mutex mutex_;
  std::map<StreamOptions, Workspace> workspaces_;
  std::map<StreamOptions, TableBuffer> table_buffers_;
  std::map<std::tuple<int, bool, std::size_t>, std::shared_ptr<const Fft>> ffts_;
  std::set<std::string> passed_;
};

}  // namespace skymodel::cuda
