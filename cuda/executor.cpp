#include "cuda/executor.hpp"

#include "core/methods/executor.hpp"
#include "cuda/cuda.hpp"
#include "cuda/factored/kernel.hpp"
#include "cuda/grid/grid.hpp"
#include "cuda/methods.hpp"
#include "cuda/streams/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

class Factored : public ChunkSum {
 public:
  Factored(const Sources& sources, const Part& part, int gpu) : run_(part.expansion.run) {
    describe_layers(sources, part, ScaledFluxes(sources, part.expansion), layers_, tables_);
    tables_.upload(gpu);
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    enqueue_factored(chunk, layers_, run_, stream);
  }

 private:
  ChannelRun run_;
  LayerView layers_ = {};
  Tables tables_;
};

/// The chunk's filter says which rows are still to be done.
struct ChunkWork {
  bool may_have_rows() const {
    return chunk.may_have_a_row([&](const Baseline& row) { return chunk.filter.passes(row); });
  }

  IndexRange channels() const {
    return {chunk.first_channel, static_cast<std::size_t>(chunk.channels)};
  }

  Chunk chunk;
  const Stream& stream;
};

void add_chunk_parts(const ChunkWork& work, IndexRange channels,
                     std::span<const Step<ChunkWork>> parts) {
  for (const Step<ChunkWork>& part : parts) {
    ChunkWork own = {work.chunk.with_channels(channels), work.stream};
    own.chunk.adds = work.chunk.adds || &part != parts.data();
    part(own);
  }
}

Step<ChunkWork> within_reach(std::shared_ptr<const GridSum> grid) {
  return [grid = std::move(grid)](ChunkWork& work) {
    const std::optional<Chunk> rest = grid->enqueue(work.chunk, work.stream);
    if (rest) work.chunk = *rest;
    return rest.has_value();
  };
}

Step<ChunkWork> within_limits(const Part& part, std::shared_ptr<const ChunkSum> sum) {
  return [sum = std::move(sum), limits = part.expansion.limits](ChunkWork& work) {
    work.chunk.filter.limits = limits;
    if (work.may_have_rows()) sum->enqueue(work.chunk, work.stream);
    work.chunk.filter.beyond = true;
    return true;
  };
}

/// A plan's tables on one GPU. They are all made at once, so that no block fails for want of
/// memory.
class PlanSum : public ChunkSum {
 public:
  PlanSum(const Sources& sources, const Plan& plan, double accuracy, int gpu)
      : gpu_(gpu),
        executor_(plan, std::bind_front(&PlanSum::step, this, std::cref(sources), accuracy),
                  add_chunk_parts) {}

  void fit(std::size_t work_bytes) override {
    for (auto& [kind, fft] : ffts_)
      fft = SharedGpu::of(gpu_)->fft(kind.first, kind.second, work_bytes);
  }

  std::vector<IndexRange> indivisible() const override { return transformed_; }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    executor_.run({chunk, stream}, {chunk.first_channel, static_cast<std::size_t>(chunk.channels)});
  }

 private:
  Step<ChunkWork> step(const Sources& sources, double accuracy, Method method, const Part& part) {
    if (method == Method::grid) return within_reach(plan_sources(sources, part, gpu_));
    if (method == Method::direct) return direct(sources, accuracy, part);
    if (method == Method::delay) return delay(sources, part);
    return within_limits(part, std::make_shared<Factored>(sources, part, gpu_));
  }

  Step<ChunkWork> delay(const Sources& sources, const Part& part) {
    const ChannelRun& run = part.expansion.run;
    if (transformed_.empty() || transformed_.back().first != run.first) transformed_.push_back(run);
    return within_limits(part, plan_delay(sources, part, gpu_, ffts_));
  }

  Step<ChunkWork> direct(const Sources& sources, double accuracy, const Part& part) {
    const bool all = part.sources == sources.sources.size();
    std::unique_ptr<ChunkSum>& shared = directs_[all ? SourceIndices() : part.expansion.members];
    if (!shared) {
      shared = all ? plan_direct(sources, accuracy, gpu_)
                   : plan_direct(sources.subset(part.expansion.members), accuracy, gpu_);
    }
    return [sum = shared.get()](ChunkWork& work) {
      if (work.may_have_rows()) sum->enqueue(work.chunk, work.stream);
      return false;
    };
  }

  int gpu_;
  Ffts ffts_;
  std::map<SourceIndices, std::unique_ptr<ChunkSum>> directs_;  ///< Segments share them.
  std::vector<IndexRange> transformed_;
  PlanExecutor<ChunkWork> executor_;  ///< Last, since making it fills the others.
};

}  // namespace

std::unique_ptr<Engine> make_executor(const Sources& sources, const Plan& plan, double accuracy,
                                      const std::vector<int>& gpus, const StreamOptions& options) {
  const auto upload = [&](int gpu) {
    return std::make_unique<PlanSum>(sources, plan, accuracy, gpu);
  };
  return std::make_unique<StreamedEngine>(sources.planes, sources.sources.size(), gpus, upload,
                                          options);
}

std::unique_ptr<Engine> make_engine(const Sources& sources, const Plan& plan, double accuracy,
                                    const std::vector<int>& gpus) {
  return make_executor(sources, plan, accuracy, gpus);
}

std::unique_ptr<Engine> make_engine(const ImageSky& sky, const GridPlan& plan,
                                    const std::vector<int>& gpus) {
  return std::make_unique<StreamedEngine>(sky.planes, sky.points, gpus,
                                          [&](int gpu) { return plan_image(sky, plan, gpu); });
}

}  // namespace skymodel::cuda
