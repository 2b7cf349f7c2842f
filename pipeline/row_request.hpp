#pragma once

#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Gathers a group's rows, for its plan to predict.
class RowRequest {
 public:
  /// `room` is [row of the group][selected channel][correlation], in the block's type. The result
  /// counts channels among the setup's selected ones, and is valid until the next call.
  VisibilityBlock gather(const Selection& selection, const Block& block,
                         const BlockChannels& channels, const RowGroup& group, void* room);

 private:
  std::vector<Baseline> baselines_;
  std::vector<double> times_;
};

/// Grows a buffer, to be such room.
template <typename Sample>
Sample* room_for(std::size_t count, Samples& buffer) {
  if (!std::holds_alternative<std::vector<Sample>>(buffer)) buffer.emplace<std::vector<Sample>>();
  auto& samples = std::get<std::vector<Sample>>(buffer);
  samples.resize(std::max(samples.size(), count));
  return samples.data();
}

/// The samples in a row of that room.
inline std::size_t request_width(const Selection& selection, const Block& block,
                                 const BlockChannels& channels) {
  return channels.count * selection.description.setups[block.extent.setup].labels.size();
}

}  // namespace skymodel::io
