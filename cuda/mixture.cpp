#include "cuda/mixture.hpp"

#include <algorithm>

#include "cuda/delay.hpp"
#include "cuda/grid.hpp"
#include "cuda/kernels/factored.hpp"
#include "cuda/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

class Factored : public Summation {
 public:
  Factored(const Sources& sources, const Expansion& expansion, bool in_float, int card)
      : run_(expansion.run) {
    Tables tables;
    describe_layers(sources, expansion, LayerFluxes(sources, expansion), in_float, layers_, tables);
    tables_ = tables.upload(card);
  }

  void enqueue(const Piece& piece, const Stream& stream) const override {
    enqueue_factored(piece, layers_, run_, stream);
  }

 private:
  ChannelRun run_;
  LayerView layers_ = {};
  std::optional<Buffer> tables_;
};

bool some_row_may_pass(const Piece& piece) {
  return piece.may_have_a_row([&](const Baseline& row) { return piece.filter.passes(row); });
}

/// A piece's sums are the total of its segments' parts.
class MixedSum : public Summation {
 public:
  MixedSum(const Sources& sources, const Layout& layout, double accuracy, int card) {
    for (const Segment& segment : layout) {
      const ChannelRange range = {segment.first, segment.first + segment.count};
      for (const Part& part : segment.parts) {
        const Expansion& group = part.expansion;
        Step& step =
            steps_.emplace_back(Step{range, &part != &segment.parts.front(), group.limits});
        if (part.grid) step.grid = std::make_unique<GridSum>(sources, part, card);
        if (part.method == Method::factored) {
          step.layered = std::make_unique<Factored>(sources, group, part.in_float, card);
        } else if (part.delay) {
          step.layered =
              std::make_unique<Delay>(sources, group, *part.delay, part.in_float, card, ffts_);
          if (transformed_.empty() || transformed_.back().first != range.first) {
            transformed_.push_back(range);
          }
        }
        if (step.layered && group.limits.admit_all()) continue;

        const bool whole = part.sources == sources.sources.size();
        std::unique_ptr<Summation>& direct = directs_[whole ? Members() : group.members];
        if (!direct) {
          direct = whole ? plan_direct(sources, accuracy, card)
                         : plan_direct(sources.subset(group.members), accuracy, card);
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

  void enqueue(const Piece& piece, const Stream& stream) const override {
    const std::size_t end = piece.first_channel + piece.channels;
    const auto last_of = [](const Step& step) { return step.range.last; };
    for (auto step = std::ranges::upper_bound(steps_, piece.first_channel, {}, last_of);
         step != steps_.end() && step->range.first < end; ++step) {
      Piece slice = piece;
      slice.first_channel = std::max(piece.first_channel, step->range.first);
      slice.channels = static_cast<int>(std::min(end, step->range.last) - slice.first_channel);
      slice.sums += (slice.first_channel - piece.first_channel) * piece.planes;
      slice.adds = step->adds;
      if (step->grid) {
        const std::optional<Piece> rest = step->grid->enqueue(slice, stream);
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
    std::unique_ptr<Summation> layered = nullptr;
    const Summation* direct = nullptr;  ///< For whatever rows those leave.
  };

  Ffts ffts_;
  std::map<Members, std::unique_ptr<Summation>> directs_;  ///< Segments share them.
  std::vector<Step> steps_;
  std::vector<ChannelRange> transformed_;
};

}  // namespace

std::unique_ptr<Engine> make_mixture(const Sources& sources, const Layout& layout, double accuracy,
                                     const std::vector<int>& cards, const StreamOptions& options) {
  const auto plan = [&](int card) {
    return std::make_unique<MixedSum>(sources, layout, accuracy, card);
  };
  return std::make_unique<StreamedEngine>(sources.planes, sources.sources.size(), cards, plan,
                                          options);
}

}  // namespace skymodel::cuda
