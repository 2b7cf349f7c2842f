#include "cuda/executor.hpp"

#include "core/methods/executor.hpp"
#include "cuda/factored/kernel.hpp"
#include "cuda/grid/grid.hpp"
#include "cuda/methods.hpp"
#include "cuda/streams/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

class Factored : public ChunkSum {
 public:
  Factored(const Sources& sources, const Expansion& expansion, bool in_float, int gpu)
      : run_(expansion.run) {
    Tables tables;
    describe_layers(sources, expansion, ScaledFluxes(sources, expansion), in_float, layers_,
                    tables);
    tables_ = tables.upload(gpu);
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    enqueue_factored(chunk, layers_, run_, stream);
  }

 private:
  ChannelRun run_;
  LayerView layers_ = {};
  std::optional<Buffer> tables_;
};

/// The chunk's filter says which rows are still to be done.
struct ChunkWork {
  bool may_have_rows() const {
    return chunk.may_have_a_row([&](const Baseline& row) { return chunk.filter.passes(row); });
  }

  Chunk chunk;
  const Stream& stream;
};

/// A plan's tables on one GPU. They are all made at once, so that no block fails for want of
/// memory.
class PlanSum : public ChunkSum, DeviceMethods<ChunkWork> {
 public:
  PlanSum(const Sources& sources, const Plan& plan, double accuracy, int gpu)
      : sources_(sources), accuracy_(accuracy), gpu_(gpu), executor_(plan, *this) {}

  void fit(std::size_t work_bytes) override {
    for (const auto& sum : layered_) sum->fit(work_bytes);
  }

  std::vector<IndexRange> indivisible() const override { return transformed_; }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    executor_.run({chunk, stream}, {chunk.first_channel, static_cast<std::size_t>(chunk.channels)});
  }

 private:
  Step<ChunkWork> step(Method method, const Part& part) override {
    if (method == Method::grid) return grid(part);
    if (method == Method::direct) return direct(part);
    if (method == Method::delay) return delay(part);
    return within_limits(part,
                         std::make_unique<Factored>(sources_, part.expansion, part.in_float, gpu_));
  }

  Step<ChunkWork> grid(const Part& part) const {
    return [sum = std::make_shared<GridSum>(sources_, part, gpu_)](ChunkWork& work) {
      const std::optional<Chunk> rest = sum->enqueue(work.chunk, work.stream);
      if (rest) work.chunk = *rest;
      return rest.has_value();
    };
  }

  Step<ChunkWork> delay(const Part& part) {
    const ChannelRun& run = part.expansion.run;
    if (transformed_.empty() || transformed_.back().first != run.first) transformed_.push_back(run);
    return within_limits(part, plan_delay(sources_, part, gpu_, ffts_));
  }

  Step<ChunkWork> direct(const Part& part) {
    const bool all = part.sources == sources_.sources.size();
    std::unique_ptr<ChunkSum>& shared = directs_[all ? SourceIndices() : part.expansion.members];
    if (!shared) {
      shared = all ? plan_direct(sources_, accuracy_, gpu_)
                   : plan_direct(sources_.subset(part.expansion.members), accuracy_, gpu_);
    }
    return [sum = shared.get()](ChunkWork& work) {
      if (work.may_have_rows()) sum->enqueue(work.chunk, work.stream);
      return false;
    };
  }

  Step<ChunkWork> within_limits(const Part& part, std::unique_ptr<ChunkSum> made) {
    layered_.push_back(std::move(made));
    return [sum = layered_.back().get(), limits = part.expansion.limits](ChunkWork& work) {
      work.chunk.filter.limits = limits;
      if (work.may_have_rows()) sum->enqueue(work.chunk, work.stream);
      work.chunk.filter.beyond = true;
      return true;
    };
  }

  void add_parts(const ChunkWork& work, IndexRange channels,
                 std::span<const Step<ChunkWork>> parts) const override {
    for (const Step<ChunkWork>& part : parts) {
      ChunkWork own = work;
      own.chunk.first_channel = channels.first;
      own.chunk.channels = static_cast<int>(channels.count);
      own.chunk.sums += (channels.first - work.chunk.first_channel) * work.chunk.planes;
      own.chunk.adds = &part != parts.data();
      part(own);
    }
  }

  const Sources& sources_;  ///< Valid only while the executor is made.
  double accuracy_;
  int gpu_;
  Ffts ffts_;
  std::map<SourceIndices, std::unique_ptr<ChunkSum>> directs_;  ///< Segments share them.
  std::vector<std::unique_ptr<ChunkSum>> layered_;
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

}  // namespace skymodel::cuda
