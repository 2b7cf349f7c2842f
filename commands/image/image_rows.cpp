#include "commands/image/image_rows.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::commands {
namespace {

class NoSink : public io::BlockSink {
  void write(const io::Block& /*block*/) override {}
  void finish() override {}
};

}  // namespace

ImageRows::ImageRows(io::VisibilityFile& file, const io::Selection& selection,
                     const ImageRequest& request, std::size_t memory, io::Ranks& ranks)
    : file_(file),
      selection_(selection),
      rows_(selection, request.stokes),
      has_weight_(divide_up(selection.description.rows, 8)) {
  const std::string place = selection.description.path.string();
  if (!request.uv_range.empty()) uv_range_ = io::UvRange::from(request.uv_range, "--uv-range");
  if (request.centre)
    at_place(place, [&] { rephasing_.emplace(*selection.fields.front(), *request.centre); });

  io::RowGranularity granularity = file.share(JobMemory{memory}.blocks());
  granularity.one_writer = false;
  constexpr double seconds_a_cell = 2e-7;
  spans_ = ranks.own_rows(selection, granularity, seconds_a_cell);
  find_rows_with_weight();
  ranks.reduce(std::span(has_weight_));
  if (!ranks.is_root() || std::ranges::any_of(has_weight_, std::identity())) return;
  fail(ErrorKind::input,
       "{}: every selected cross-correlation {}has a {} that is flagged or not finite, or whose "
       "weight is zero or negative, so there is nothing to image",
       place, uv_range_ ? "is outside --uv-range, or " : "",
       request.stokes == StokesParameter::i ? "parallel hand" : "hand");
}

void ImageRows::read_blocks(const std::function<void(const io::Block&)>& visit) {
  io::RowChoice choice(selection_);
  const auto load = [&](io::Block& block) {
    const io::BlockChannels channels(block.extent, selection_);
    for (const io::RowGroup& group : choice.choose(block, channels)) {
      rows_.load(block, channels, group);
      if (uv_range_) rows_.keep_within(*uv_range_);
      visit(block);
    }
  };
  NoSink nowhere;
  file_.read_only(spans_);
  io::stream(file_, load, nowhere);
}

void ImageRows::find_rows_with_weight() {
  read_blocks([&](const io::Block& block) {
    const float* weights = rows_.weights.data();
    for (const std::size_t place : rows_.block_rows) {
      const std::size_t row = block.row_number(place);
      if (std::any_of(weights, weights + rows_.channels, [](float it) { return it > 0; }))
        has_weight_[row / 8] |= static_cast<std::uint8_t>(1U << row % 8);
      weights += rows_.channels;
    }
  });
}

void ImageRows::read(const std::function<void(StokesRows&)>& visit) {
  read_blocks([&](const io::Block& /*block*/) {
    if (rephasing_) rows_.rephase(*rephasing_);
    visit(rows_);
  });
}

void ImageRows::survey(const std::function<void(const Baseline&, double)>& visit) const {
  selection_.visit_rows([&](const io::RowLabel& label, std::size_t number) {
    if ((has_weight_[number / 8] >> number % 8 & 1) == 0) return;
    const Baseline row = io::baseline_in(label);
    visit(rephasing_ ? rephasing_->turned(row) : row, label.time);
  });
}

}  // namespace skymodel::commands
