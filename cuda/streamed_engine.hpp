#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/sources.hpp"
#include "cuda/cutting.hpp"
#include "cuda/workspace.hpp"

namespace skymodel::cuda {

/// Runs any method on one or more cards. It cuts a block into pieces and deals them out to the
/// cards' lanes, where each is uploaded, summed, stored and downloaded while the others overlap it.
/// All memory is taken at planning, so no block fails half done for want of it.
class StreamedEngine : public Engine {
 public:
  using Planner = std::function<std::unique_ptr<Summation>(int card)>;

  /// `cards` ascend.
  StreamedEngine(const Planes& planes, std::size_t sources, const std::vector<int>& cards,
                 const Planner& plan, const StreamOptions& options = {});
  ~StreamedEngine() override;

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override;

 private:
  struct Card {
    int number;
    std::unique_ptr<Summation> summation;
    Buffer mixes;
    std::shared_ptr<Workspace> workspace;
  };

  void apply_on_host(const VisibilityBlock& block, Operation operation, Progress& progress) const;
  void apply_on_card(const VisibilityBlock& block, Operation operation, void* stream) const;
  const Card& card_holding(const VisibilityBlock& block) const;
  Cutting cut(const VisibilityBlock& block, std::size_t cards) const;
  void compute(const Card& card, const Lane& lane, const VisibilityBlock& block,
               Operation operation, const Extent& extent, const BaselineView& baselines,
               const SampleView& samples) const;

  std::size_t source_count_;
  int planes_;
  std::vector<Card> cards_;
  std::vector<ChannelRange> indivisible_;
};

}  // namespace skymodel::cuda
