#include "commands/image/file_feed.hpp"

#include <algorithm>

#include "pipeline/stream.hpp"

namespace skymodel::pictures {
namespace {

class NoSink : public io::BlockSink {
  void write(const io::Block& /*block*/) override {}
  void finish() override {}
};

}  // namespace

FileFeed::FileFeed(io::VisibilityFile& file, const io::Selection& selection,
                   std::vector<IndexRange> spans)
    : file_(file), selection_(selection), rows_(selection), spans_(std::move(spans)) {}

void FileFeed::visit_rows_with_weight(const std::function<void(std::size_t)>& visit) {
  read([&] {
    const float* weights = rows_.weights.data();
    for (const std::size_t number : rows_.row_numbers) {
      if (std::any_of(weights, weights + rows_.channels, [](float it) { return it > 0; }))
        visit(number);
      weights += rows_.channels;
    }
  });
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
  io::stream(file_, load, nowhere);
}

}  // namespace skymodel::pictures
