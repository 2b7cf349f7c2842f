#include "cuda/mixture.hpp"

#include <algorithm>

#include "cuda/delay/delay.hpp"
#include "cuda/factored/kernel.hpp"
#include "cuda/grid/grid.hpp"
#include "cuda/streams/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

class Factored : public ChunkSum {
 public:
  Factored(const Sources& sources, const Expansion& expansion, bool in_float, int gpu)
      : run_(expansion.run) {
    Tables tables;
    describe_layers(sources, expansion, LayerFluxes(sources, expansion), in_float, layers_, tables);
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

bool some_row_may_pass(const Chunk& chunk) {
  return chunk.may_have_a_row([&](const Baseline& row) { return chunk.filter.passes(row); });
}

/// A chunk's sums are the total of its segments' parts.
class MixedSum : public ChunkSum {
 public:
  MixedSum(const Sources& sources, const Layout& layout, double accuracy, int gpu) {
    for (const Segment& segment : layout) {
      const ChannelRange range = {segment.first, segment.first + segment.count};
      for (const Part& part : segment.parts) {
        const Expansion& group = part.expansion;
        Step& step =
            steps_.emplace_back(Step{range, &part != &segment.parts.front(), group.limits});
        if (part.grid) step.grid = std::make_unique<GridSum>(sources, part, gpu);
        if (part.method == Method::factored) {
          step.layered = std::make_unique<Factored>(sources, group, part.in_float, gpu);
        } else if (part.delay) {
          step.layered =
              std::make_unique<Delay>(sources, group, *part.delay, part.in_float, gpu, ffts_);
          if (transformed_.empty() || transformed_.back().first != range.first) {
            transformed_.push_back(range);
          }
        }
        if (step.layered && group.limits.admit_all()) continue;

        const bool whole = part.sources == sources.sources.size();
        std::unique_ptr<ChunkSum>& direct = directs_[whole ? Members() : group.members];
        if (!direct) {
          direct = whole ? plan_direct(sources, accuracy, gpu)
                         : plan_direct(sources.subset(group.members), accuracy, gpu);
        }
        step.direct = direct.get();
      }
    }
  }

  void fit(std::size_t work_bytes) override {
    for (const Step& step : steps_) {
      if (step.layered) step.layered->fit(work_bytes);
    }
  }

  std::vector<ChannelRange> indivisible() const override { return transformed_; }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    const std::size_t end = chunk.first_channel + chunk.channels;
    const auto last_of = [](const Step& step) { return step.range.last; };
    for (auto step = std::ranges::upper_bound(steps_, chunk.first_channel, {}, last_of);
         step != steps_.end() && step->range.first < end; ++step) {
      Chunk slice = chunk;
      slice.first_channel = std::max(chunk.first_channel, step->range.first);
      slice.channels = static_cast<int>(std::min(end, step->range.last) - slice.first_channel);
      slice.sums += (slice.first_channel - chunk.first_channel) * chunk.planes;
      slice.adds = step->adds;
      if (step->grid) {
        const std::optional<Chunk> rest = step->grid->enqueue(slice, stream);
        if (!rest) continue;
        slice = *rest;
      }
      if (step->layered) {
        slice.filter = {step->limits};
        if (some_row_may_pass(slice)) step->layered->enqueue(slice, stream);
        slice.filter.beyond = true;
      }
      if (step->direct != nullptr && some_row_may_pass(slice)) step->direct->enqueue(slice, stream);
    }
  }

 private:
  /// One part of one segment.
  struct Step {
    ChannelRange range;
    bool adds;
    RowLimits limits;
    std::unique_ptr<GridSum> grid = nullptr;
    std::unique_ptr<ChunkSum> layered = nullptr;
    const ChunkSum* direct = nullptr;  ///< For whatever rows those leave.
  };

  Ffts ffts_;
  std::map<Members, std::unique_ptr<ChunkSum>> directs_;  ///< Segments share them.
  std::vector<Step> steps_;
  std::vector<ChannelRange> transformed_;
};

}  // namespace

std::unique_ptr<Engine> make_mixture(const Sources& sources, const Layout& layout, double accuracy,
                                     const std::vector<int>& gpus, const StreamOptions& options) {
  const auto plan = [&](int gpu) {
    return std::make_unique<MixedSum>(sources, layout, accuracy, gpu);
  };
  return std::make_unique<StreamedEngine>(sources.planes, sources.sources.size(), gpus, plan,
                                          options);
}

}  // namespace skymodel::cuda
