#include "pipeline/gpu/prediction_queue.hpp"

#include <algorithm>

#include "core/base/threads.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpus.hpp"

namespace skymodel::io {

/// Pinned if it can be, which spares the host a copy.
std::byte* PredictionQueue::room_in(Slot& slot, std::size_t bytes) const {
  if (bytes > slot.room_bytes) {
    slot.room.reset();
    try {
      slot.room = cuda::pinned_memory(gpus_named(plans_.first().device).front(), bytes);
    } catch (const Error&) {
      slot.room.reset(::operator new(bytes), [](void* it) { ::operator delete(it); });
    }
    slot.room_bytes = bytes;
  }
  return static_cast<std::byte*>(slot.room.get());
}

void PredictionQueue::start(Block& block) {
  const BlockChannels channels(block.extent, selection_);
  const std::vector<RowGroup> groups = row_choice_.choose(block, channels);
  if (groups.empty()) return;
  const std::size_t row_bytes =
      request_width(selection_, block, channels) *
      std::visit([](const auto& samples) { return sizeof(samples[0]); }, block.data);

  Slot& slot = slots_[started_++ % slots_.size()];
  // For every row, so that it seldom has to grow. To free pinned memory stalls the GPU.
  std::byte* room = room_in(slot, block.extent.rows * row_bytes);
  slot.groups.resize(groups.size());
  slot.taken = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    Group& own = slot.groups[index];
    own.request = own.rows.gather(selection_, block, channels, groups[index], room);
    own.first_in_plan = channels.first + plans_.place_of(block.extent.setup).channels.first;
    room += groups[index].rows.size() * row_bytes;
  }
  slot.started = clock_.seconds();
  for (std::size_t index = 0; index < groups.size(); ++index)
    slot.groups[index].plan = plans_.plan_for(groups[index].key, groups[index].rows.size());
  slot.ended = in_background([this, &slot] {
    for (const Group& group : slot.groups) {
      VisibilityBlock in_plan = group.request;
      in_plan.first_channel = group.first_in_plan;
      group.plan->predict(in_plan);
    }
    return clock_.seconds();
  });
}

const VisibilityBlock& PredictionQueue::take(JobProgress& progress) {
  Slot& slot = slots_[finished_ % slots_.size()];
  if (slot.taken == 0) {
    while (slot.ended.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout)
      progress.report(0);
    const double ended = std::max(slot.ended.get(), counted_until_);
    seconds_ += ended - std::max(slot.started, counted_until_);
    counted_until_ = ended;
  }
  Group& group = slot.groups[slot.taken++];
  group.plan.reset();
  if (slot.taken == slot.groups.size()) ++finished_;
  return group.request;
}

}  // namespace skymodel::io
