#include "engine/jones/table_sum.hpp"

#include "core/methods/blocks.hpp"
#include "engine/costs/cost_model.hpp"

namespace skymodel {

std::vector<IndexRange> between_breaks(const Sources& sources, IndexRange channels,
                                       std::vector<double> breaks) {
  for (const Brightness& source : sources.brightness) {
    if (source.band_start > 0) breaks.push_back(source.band_start);
    if (std::isfinite(source.band_end)) breaks.push_back(source.band_end);
  }
  breaks.insert(breaks.end(), sources.shared_bends.begin(), sources.shared_bends.end());
  std::ranges::sort(breaks);
  const auto next_break = [&](std::size_t channel) {
    return std::ranges::upper_bound(breaks, sources.channels[channel].frequency);
  };
  std::vector<IndexRange> pieces;
  for (std::size_t channel = channels.first; channel < channels.end(); ++channel) {
    if (pieces.empty() || next_break(channel) != next_break(channel - 1))
      pieces.push_back({channel, 0});
    pieces.back().count += 1;
  }
  return pieces;
}

SourceIndices in_band_at(const Sources& sources, std::size_t channel) {
  const double frequency = sources.channels[channel].frequency;
  SourceIndices members;
  for (std::uint32_t index = 0; index < sources.brightness.size(); ++index) {
    const Brightness& source = sources.brightness[index];
    if (frequency >= source.band_start && frequency < source.band_end) members.push_back(index);
  }
  return members;
}

void TableSum::add(const Sources& sources, double time, const VisibilityBlock& block,
                   TableWorkspace& workspace, Progress& progress) const {
  const TimeStep step(setup_, time, block);
  for (const IndexRange piece :
       between_breaks(sources, channels_of(block), setup_.properties.frequency_breaks)) {
    const SourceIndices members = in_band_at(sources, piece.first);
    if (members.empty()) continue;
    std::vector<ChannelRun> runs = channel_runs(sources, piece);
    // Only the direct sum would take such short ones, and it needs no even spacing.
    if (piece.count < 8 * runs.size()) runs = uneven_runs(sources, piece);
    for (const ChannelRun& run : runs) {
      if (!progress.advance(0)) return;
      add_run(setup_, sources, members, run, step, workspace, progress);
    }
  }
}

TableCosts TableSum::usual_costs() const {
  const auto antennas =
      static_cast<double>(std::max<std::size_t>(setup_.observation.antennas.size(), 3));
  const double rows = antennas * (antennas - 1) / 2;
  return {setup_.properties.scalar ? JonesKind::scalar : JonesKind::matrix,
          static_cast<std::size_t>(
              (setup_.properties.scalar ? setup_.intensity : setup_.all_planes).count),
          setup_.observation.frequencies.size(),
          (setup_.properties.same_for_all_antennas ? 1 : antennas) / rows};
}

std::pair<Method, double> TableSum::seconds_per_row(std::size_t sources) const {
  const TableCosts costs = usual_costs();
  const double direct = costs.direct(static_cast<double>(sources));
  const double delay = costs.delay(static_cast<double>(sources), usual_nodes);
  const bool by_delay = setup_.options.method == Method::delay ||
                        (setup_.options.method != Method::direct && delay < direct);
  return by_delay ? std::pair(Method::delay, delay) : std::pair(Method::direct, direct);
}

TableSum::SharedSeconds TableSum::seconds_per_row(std::size_t sources,
                                                  const cuda::Speed& gpu) const {
  const TableCosts costs = usual_costs();
  const int nodes = seconds_per_row(sources).first == Method::delay ? usual_nodes : 0;
  const auto count = static_cast<double>(sources);
  const auto channels = static_cast<double>(costs.channels);
  const bool in_float = setup_.options.accuracy >= 4e-6;
  return {1e-9 * count * (nodes > 0 ? nodes + 2 : channels) * costs.values(),
          count * channels * jones_term_seconds(gpu, costs.kind, nodes, in_float)};
}

}  // namespace skymodel
