#include "commands/image/file_feed.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "core/base/parcel.hpp"
#include "pipeline/ranks/deal.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::pictures {
namespace {

class NoSink : public io::BlockSink {
  void write(const io::Block& /*block*/) override {}
  void finish() override {}
};

}  // namespace

FileFeed::FileFeed(io::VisibilityFile& file, const io::Selection& selection, std::size_t memory,
                   Communicator& comm)
    : file_(file),
      selection_(selection),
      comm_(comm),
      rows_(selection),
      spans_{{0, selection.description.rows}} {
  io::RowGranularity granularity = file.share(memory);
  granularity.one_writer = false;
  constexpr double seconds_a_cell = 2e-7;
  if (comm.size() > 1)
    spans_ = io::rows_of(comm.rank(), io::deal(comm, file, selection, granularity, seconds_a_cell));
}

io::RowFilter FileFeed::find_rows_with_weight() {
  using Bits = std::vector<std::uint8_t>;
  Bits bits(divide_up(selection_.description.rows, 8));
  const auto positive = [](auto value) { return value > 0; };
  read([&] {
    const float* weights = rows_.weights.data();
    for (const std::size_t number : rows_.row_numbers) {
      if (std::any_of(weights, weights + rows_.channels, positive))
        bits[number / 8] |= static_cast<std::uint8_t>(1U << number % 8);
      weights += rows_.channels;
    }
  });
  reduce(comm_, bits, [](Bits& all, const Bits& more) {
    std::ranges::transform(all, more, all.begin(), std::bit_or());
  });
  if (comm_.is_root() && std::ranges::none_of(bits, positive)) {
    fail(
        ErrorKind::input,
        "{}: every selected cross-correlation has a parallel hand that is flagged, or whose weight "
        "is zero or negative, so there is nothing to image",
        selection_.description.path.string());
  }
  return [bits = std::move(bits)](std::size_t number) {
    return (bits[number / 8] >> number % 8 & 1) != 0;
  };
}

Intensities::Weight FileFeed::run(const GridReach& reach,
                                  const std::function<void(const WeightedRows&)>& take) {
  Intensities::Weight weight;
  read([&] {
    weight += rows_.keep_within(reach);
    take(rows_.weighted(rows_.data));
  });
  return weight;
}

void FileFeed::read(const std::function<void()>& loaded) {
  io::RowChoice choice(selection_);
  const auto load = [&](io::Block& block) {
    const io::BlockChannels channels(block.extent, selection_);
    for (const io::RowGroup& group : choice.choose(block, channels)) {
      rows_.load(block, channels, group);
      loaded();
    }
  };
  NoSink nowhere;
  file_.read_only(spans_);
  io::stream(file_, load, nowhere, comm_);
}

}  // namespace skymodel::pictures
