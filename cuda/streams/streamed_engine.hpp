#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/methods/correlations.hpp"
#include "cuda/shared_gpu.hpp"
#include "cuda/streams/chunking.hpp"
#include "cuda/terms/layer_tables.hpp"

namespace skymodel::cuda {

/// Runs any method on one or more GPUs. It cuts a block into chunks and gives them in turn to the
/// GPUs' streams, where each is uploaded, summed, stored and downloaded while the others overlap
/// it. All memory is taken at planning, so no block fails half done for want of it.
class StreamedEngine : public Engine {
 public:
  using Planner = std::function<std::unique_ptr<ChunkSum>(int gpu)>;

  /// `gpus` ascend.
  StreamedEngine(const StokesPlanes& planes, std::size_t sources, const std::vector<int>& gpus,
                 const Planner& plan, const StreamOptions& options = {});
  ~StreamedEngine() override;

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override;

 private:
  struct Gpu {
    int number;
    std::shared_ptr<SharedGpu> shared;
    std::unique_ptr<ChunkSum> sum;
    CorrelationStage stage;
    Tables stage_tables;
    Workspace* workspace;
  };

  void apply_on_gpu(const VisibilityBlock& block, Operation operation, void* handle) const;
  const Gpu& gpu_holding(const VisibilityBlock& block) const;
  /// For one channel of one row.
  std::size_t sum_bytes() const { return std::max(planes_, 1) * sizeof(Complex<double>); }
  std::vector<Extent> cut(const VisibilityBlock& block, std::size_t gpus) const;
  void compute(const Gpu& gpu, const ChunkStream& stream, const VisibilityBlock& block,
               Operation operation, const Extent& extent, const BaselineView& baselines,
               const SampleView& samples) const;

  std::size_t source_count_;
  int planes_;
  StreamOptions options_;
  std::vector<Gpu> gpus_;
  std::vector<IndexRange> indivisible_;
};

}  // namespace skymodel::cuda
