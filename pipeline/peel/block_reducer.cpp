#include "pipeline/peel/block_reducer.hpp"

#include "core/base/parallel.hpp"
#include "engine/options.hpp"
#include "engine/short_work.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/peel/memory.hpp"

namespace skymodel::io {

BlockReducer::BlockReducer(const Selection& selection, const FileOptions& options,
                           const Cells& cells, const solver::Layout& layout,
                           DirectionModels& models, OpenCells& open)
    : selection_(selection),
      cells_(cells),
      layout_(layout),
      models_(models),
      open_(open),
      uv_range_(PeelRequest(options).uv_range),
      model_bytes_(PeelMemory{options.memory}.models()),
      row_choice_(selection, models.by_time()),
      scratch_(thread_count(options.compute)) {
  // So that the models are still in the processor's cache when they are added.
  constexpr std::size_t for_each_thread = std::size_t{2} << 20;
  if (!models.wants_many_rows())
    model_bytes_ = std::min(model_bytes_, for_each_thread * scratch_.size());
}

void BlockReducer::reduce(Block& block) {
  const BlockChannels channels(block.extent, selection_);
  const std::vector<Segment> segments = segments_of(block, channels);
  // One time cell after another, so that each can be solved before the next needs room.
  std::map<std::pair<std::size_t, const RowGroup*>, std::vector<std::size_t>> parts;
  const std::vector<RowGroup> groups = row_choice_.choose(block, channels);
  for (const RowGroup& group : groups) {
    if (uv_range_) flag_outside_range(block, group.rows);
    for (const std::size_t row : group.rows) {
      if (!cells_.counts(block.label(row))) continue;
      parts[{cells_.times().cell_of(block.time[row] * seconds_in_a_day), &group}].push_back(row);
    }
  }
  for (const auto& [place, rows] : parts) {
    reduce_rows(block, {place.second->key, rows}, place.first * cells_.frequencies().size(),
                segments);
  }
}

std::vector<BlockReducer::Segment> BlockReducer::segments_of(const Block& block,
                                                             const BlockChannels& channels) const {
  const std::vector<double>& hertz = selection_.description.setups[block.extent.setup].frequencies;
  std::vector<Segment> segments;
  std::size_t in_setup = channels.first;
  for (const IndexRange& run : channels.runs) {
    for (std::size_t channel = run.first; channel < run.end(); ++channel, ++in_setup) {
      const std::size_t cell =
          cells_.frequencies().cell_of(hertz[block.extent.first_channel + channel]);
      if (channel == run.first || cell != segments.back().cell)
        segments.push_back({channel, in_setup, 0, cell});
      segments.back().count += 1;
    }
  }
  return segments;
}

void BlockReducer::flag_outside_range(Block& block, std::span<const std::size_t> rows) const {
  const SpectralSetup& setup = selection_.description.setups[block.extent.setup];
  const std::size_t width = setup.labels.size();
  for (const std::size_t row : rows) {
    const double metres = std::hypot(block.uvw[3 * row], block.uvw[3 * row + 1]);
    for (std::size_t channel = 0; channel < block.extent.channels; ++channel) {
      const double frequency = setup.frequencies[block.extent.first_channel + channel];
      if (uv_range_.value().contains(metres, frequency)) continue;
      std::ranges::replace(
          std::span(block.flags).subspan((row * block.extent.channels + channel) * width, width), 0,
          solver::out_of_range);
    }
  }
}

void BlockReducer::reduce_rows(const Block& block, const RowGroup& group, std::size_t first_cell,
                               std::vector<Segment> segments) {
  for (Segment& it : segments) it.sums = open_.sums_for(first_cell + it.cell);
  std::erase_if(segments, [](const Segment& it) { return it.sums == nullptr; });
  if (segments.empty()) return;

  std::visit(
      [&]<typename Real>(const std::vector<std::complex<Real>>&) {
        const std::size_t channels =
            segments.back().in_setup + segments.back().count - segments.front().in_setup;
        const std::size_t row_bytes =
            layout_.directions * channels * models_.planes(block.extent.setup) * 2 * sizeof(Real);
        const std::size_t most = std::max<std::size_t>(model_bytes_ / row_bytes, 1);
        const std::size_t step = divide_up(group.rows.size(), divide_up(group.rows.size(), most));
        for (std::size_t first = 0; first < group.rows.size(); first += step) {
          const auto rows = group.rows.subspan(first, std::min(step, group.rows.size() - first));
          add_rows<Real>(block, {group.key, rows}, segments);
        }
      },
      block.data);
  for (const Segment& it : segments)
    open_.count(first_cell + it.cell, group.rows.size() * it.count);
}

template <typename Real>
void BlockReducer::add_rows(const Block& block, const RowGroup& group,
                            std::span<const Segment> segments) {
  using Sample = std::complex<Real>;
  const std::size_t first_channel = segments.front().in_setup;
  const std::size_t channels = segments.back().in_setup + segments.back().count - first_channel;
  const auto* const models = models_.predict<Sample>(block, group, {first_channel, channels});

  const auto& correlations = selection_.description.setups[block.extent.setup].correlations;
  const std::vector<solver::Layout::Input> inputs = layout_.inputs_of(correlations);
  const std::size_t planes = models_.planes(block.extent.setup);
  const Sample* const data = std::get<std::vector<Sample>>(block.data).data();
  constexpr double seconds_a_term = 2e-9;
  const ShortWork short_work(group.rows.size() * channels * inputs.size() * layout_.terms.size(),
                             seconds_a_term);
  // A baseline belongs to one task, so its sums do not depend on the number of threads.
  in_parallel(scratch_.size(), static_cast<int>(scratch_.size()), [&](std::size_t task, int) {
    for (std::size_t index = 0; index < group.rows.size(); ++index) {
      const std::size_t row = group.rows[index];
      const std::size_t baseline = cells_.baseline_of(block.antenna1[row], block.antenna2[row]);
      constexpr std::size_t neighbours = 4;
      if (baseline / neighbours % scratch_.size() != task) continue;
      for (const Segment& it : segments) {
        const std::size_t sample =
            (row * block.extent.channels + it.in_block) * correlations.size();
        it.sums->add<Real>(baseline, inputs,
                           {it.count, correlations.size(), data + sample, &block.flags[sample],
                            &block.weights[sample],
                            models + (index * channels + it.in_setup - first_channel) * planes,
                            group.rows.size() * channels * planes},
                           scratch_[task]);
      }
    }
  });
}

}  // namespace skymodel::io
