#include "cuda/workspace.hpp"

#include <map>

namespace skymodel::cuda {
namespace {

std::size_t piece_bytes_that_fit(int card, const StreamOptions& options) {
  constexpr std::size_t smallest = std::size_t{64} << 10;
  constexpr std::size_t pieces_per_lane = 6;  // Lane's buffers on the card, rounded up.
  // The other half is left for later plans, and for the caller.
  const std::size_t allowed = free_bytes(card) / 2;
  std::size_t bytes = options.piece_bytes;
  while (bytes > smallest && bytes * pieces_per_lane * options.streams > allowed) bytes /= 2;
  return bytes;
}

}  // namespace

Lane::Lane(int card, std::size_t piece_bytes)
    : stream(card),
      done(card),
      host_baselines(Buffer::pinned(card, piece_bytes / 4)),
      host_samples(Buffer::pinned(card, piece_bytes)),
      baselines(Buffer::on_card(card, piece_bytes / 4)),
      spare_baselines(Buffer::on_card(card, piece_bytes / 4)),
      samples(Buffer::on_card(card, piece_bytes)),
      sums(Buffer::on_card(card, 2 * piece_bytes)),
      work(Buffer::on_card(card, 2 * piece_bytes)) {}

std::shared_ptr<Workspace> Workspace::of(int card, const StreamOptions& options) {
  static std::mutex mutex;
  static std::map<std::pair<int, StreamOptions>, std::weak_ptr<Workspace>> living;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<Workspace>& known = living[{card, options}];
  std::shared_ptr<Workspace> workspace = known.lock();
  if (!workspace) known = workspace = std::make_shared<Workspace>(card, options);
  return workspace;
}

Workspace::Workspace(int card, const StreamOptions& options) : caller_ready(card) {
  const std::size_t piece_bytes = piece_bytes_that_fit(card, options);
  for (int lane = 0; lane < options.streams; ++lane) lanes.emplace_back(card, piece_bytes);
}

void Workspace::drain() const noexcept {
  for (const Lane& lane : lanes) lane.stream.drain();
}

}  // namespace skymodel::cuda
