#include "cuda/streamed_engine.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>

#include "core/fail.hpp"
#include "cuda/kernels/store.hpp"
#include "cuda/transfer.hpp"

namespace skymodel::cuda {
namespace {

/// A caller's turn at a workspace. However it ends, nothing is left on its way to the block.
class Turn {
 public:
  explicit Turn(Workspace& workspace) : workspace_(workspace), lock_(workspace.turn) {}
  ~Turn() { workspace_.drain(); }

 private:
  Workspace& workspace_;
  std::scoped_lock<std::mutex> lock_;
};

/// A misaligned access would end every CUDA context in the process.
template <typename T, std::size_t Rank>
void require_aligned(const View<T, Rank>& view) {
  auto bits = reinterpret_cast<std::uintptr_t>(view.data);
  for (const std::ptrdiff_t stride : view.strides) bits |= static_cast<std::uintptr_t>(stride);
  if (bits % alignof(T) == 0) return;
  fail(ErrorKind::usage, "on a GPU, this block's addresses and strides must be multiples of {}",
       alignof(T));
}

std::string name_of(const Location& location) {
  return location.card ? fmt::format("cuda:{}", *location.card) : "the host";
}

}  // namespace

StreamedEngine::StreamedEngine(const Planes& planes, std::size_t sources,
                               const std::vector<int>& cards, const Planner& plan,
                               const StreamOptions& options)
    : source_count_(sources), planes_(planes.count) {
  for (const int card : cards) {
    // The model goes first, and the lanes fit in what it leaves.
    std::unique_ptr<Summation> summation = plan(card);
    Buffer mixes = Buffer::upload(card, planes.mixes);
    std::shared_ptr<Workspace> workspace = Workspace::of(card, options);
    summation->fit(workspace->lanes.front().work.bytes());
    cards_.push_back({card, std::move(summation), std::move(mixes), std::move(workspace)});
  }
  indivisible_ = cards_.front().summation->indivisible();
}

StreamedEngine::~StreamedEngine() {
  // Work that was queued for a caller's stream may still need the model.
  for (const Card& card : cards_) card.workspace->drain();
}

void StreamedEngine::apply(const VisibilityBlock& block, Operation operation,
                           Progress& progress) const {
  if (block.cuda_stream) return apply_on_card(block, operation, *block.cuda_stream);
  apply_on_host(block, operation, progress);
}

std::string StreamedEngine::device() const {
  std::string name;
  for (const Card& card : cards_)
    name += fmt::format("{}{}", name.empty() ? "cuda:" : ",", card.number);
  return name;
}

void StreamedEngine::apply_on_host(const VisibilityBlock& block, Operation operation,
                                   Progress& progress) const {
  std::deque<Turn> turns;  // Taken in ascending order, so callers cannot deadlock.
  for (const Card& card : cards_) turns.emplace_back(*card.workspace);

  const Cutting cutting = cut(block, cards_.size());
  const std::size_t streams = cards_.front().workspace->lanes.size();
  std::deque<Transfer> in_flight;
  const auto finish_oldest = [&] {
    in_flight.front().finish();
    const std::size_t terms = in_flight.front().cells() * source_count_;
    in_flight.pop_front();
    return progress.advance(terms);
  };
  for (std::size_t index = 0; index < cutting.count(); ++index) {
    // Lanes are used in rotation, so the oldest piece is the one that holds the next lane.
    if (in_flight.size() == streams * cards_.size() && !finish_oldest()) return;
    const Card& card = cards_[index % cards_.size()];
    const Lane& lane = card.workspace->lanes[index / cards_.size() % streams];
    const Transfer& transfer = in_flight.emplace_back(block, operation, cutting[index], lane);
    compute(card, lane, block, operation, cutting[index], transfer.baselines(), transfer.samples());
    transfer.queue_download();
  }
  while (!in_flight.empty() && finish_oldest()) {
  }
}

/// The lanes fork from the caller's stream and join it again, so the host never waits.
void StreamedEngine::apply_on_card(const VisibilityBlock& block, Operation operation,
                                   void* stream) const {
  const Card& card = card_holding(block);
  std::visit([](const auto& view) { require_aligned(view); }, block.uvw);
  std::visit([](const auto& view) { require_aligned(view); }, block.data);
  if (block.intervals) {
    require_aligned(*block.intervals);
    const Location intervals = locate(card.number, block.intervals->data);
    if (intervals.card != card.number) {
      fail(ErrorKind::usage, "this block is on cuda:{}, but its intervals are on {}", card.number,
           name_of(intervals));
    }
  }
  const Stream callers = Stream::borrow(card.number, stream);
  const Cutting cutting = cut(block, 1);
  Workspace& workspace = *card.workspace;
  const std::size_t streams = std::min(workspace.lanes.size(), cutting.count());

  const std::scoped_lock lock(workspace.turn);
  try {
    callers.mark(workspace.caller_ready);
    for (std::size_t index = 0; index < cutting.count(); ++index) {
      const Lane& lane = workspace.lanes[index % streams];
      const Extent extent = cutting[index];
      if (index < streams) lane.stream.follow(workspace.caller_ready);
      compute(card, lane, block, operation, extent, baselines_of(block, extent.first_row),
              samples_of(block, extent.first_row, extent.first_channel));
      if (index + streams < cutting.count()) continue;
      lane.stream.mark(lane.done);
      callers.follow(lane.done);
    }
  } catch (...) {
    workspace.drain();
    throw;
  }
}

const StreamedEngine::Card& StreamedEngine::card_holding(const VisibilityBlock& block) const {
  const Location uvw = locate(cards_.front().number, baselines_of(block).first);
  const Location data = locate(cards_.front().number, samples_of(block).first);
  for (const Card& card : cards_) {
    if (uvw.card == card.number && data.card == card.number) return card;
  }
  fail(ErrorKind::usage,
       "a block with a CUDA stream must be on one of the plan's cards ({}), but its uvw are on {} "
       "and its data on {}",
       device(), name_of(uvw), name_of(data));
}

Cutting StreamedEngine::cut(const VisibilityBlock& block, std::size_t cards) const {
  const auto [rows, channels, products] = shape_of(block);
  const std::size_t sample_bytes = products * samples_of(block).sample_bytes();
  const std::size_t sum_bytes = std::max(planes_, 1) * sizeof(Complex<double>);
  Capacity most = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  for (const Card& card : cards_) {
    const Lane& lane = card.workspace->lanes.front();
    most.rows = std::min(most.rows, lane.baselines.bytes() / sizeof(Baseline));
    most.channels = std::min(most.channels, lane.work.bytes() / work_bytes_per_channel);
    most.cells =
        std::min({most.cells, lane.samples.bytes() / sample_bytes, lane.sums.bytes() / sum_bytes});
  }
  return {rows, {block.first_channel, block.first_channel + channels}, indivisible_, most, cards};
}

void StreamedEngine::compute(const Card& card, const Lane& lane, const VisibilityBlock& block,
                             Operation operation, const Extent& extent,
                             const BaselineView& baselines, const SampleView& samples) const {
  const Piece piece = {
      .baselines = baselines,
      .baselines_on_host = block.cuda_stream ? nullptr : lane.host_baselines.data<Baseline>(),
      .spare_baselines = lane.spare_baselines.data<Baseline>(),
      .rows = static_cast<int>(extent.rows),
      .channels = static_cast<int>(extent.channels),
      .first_channel = block.first_channel + extent.first_channel,
      .planes = planes_,
      .sums = lane.sums.data<Complex<double>>(),
      .pitch = static_cast<int>(extent.channels),
      .work = lane.work.data(),
      .work_bytes = lane.work.bytes()};
  card.summation->enqueue(piece, lane.stream);
  enqueue_store(
      {piece, samples, card.mixes.data<Mix>(), static_cast<int>(shape_of(block)[2]), operation},
      lane.stream);
}

}  // namespace skymodel::cuda
