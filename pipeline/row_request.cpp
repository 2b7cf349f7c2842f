#include "pipeline/row_request.hpp"

#include "core/methods/blocks.hpp"

namespace skymodel::io {

VisibilityBlock RowRequest::gather(const Selection& selection, const Block& block,
                                   const BlockChannels& channels, const RowGroup& group,
                                   void* room) {
  baselines_.clear();
  times_.clear();
  for (const std::size_t row : group.rows) {
    const Baseline read = baseline_in(block, row);
    const double interval = selection.smearing.time ? selection.intervals.of(block.label(row)) : 0;
    baselines_.push_back(
        {read.u, read.v, read.w, interval, block.antenna1[row], block.antenna2[row]});
    times_.push_back(block.time[row]);
  }
  const std::array shape = {group.rows.size(), channels.count,
                            selection.description.setups[block.extent.setup].labels.size()};
  VisibilityBlock request = {.first_channel = channels.first,
                             .times = View<const double, 1>(times_.data(), {times_.size()})};
  std::visit(
      [&]<typename Sample>(const std::vector<Sample>&) {
        request.data = View<Sample, 3>(static_cast<Sample*>(room), shape);
      },
      block.data);
  return with_baselines(request, baselines_);
}

}  // namespace skymodel::io
