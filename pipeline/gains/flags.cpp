#include "pipeline/gains/flags.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "io/visibilities/conventions.hpp"

namespace skymodel::io {

void GainFlags::inspect(Block& block, const SpectralSetup& setup, const BlockChannels& channels,
                        std::span<const std::size_t> rows) {
  std::vector<std::size_t> places;
  std::vector<double> frequencies;
  for (const IndexRange& run : channels.runs) {
    for (std::size_t channel = run.first; channel < run.end(); ++channel) {
      places.push_back(channel);
      frequencies.push_back(setup.frequencies[block.extent.first_channel + channel]);
    }
  }
  std::vector<std::size_t> in_time(rows.begin(), rows.end());
  const auto time_of = [&](std::size_t row) {
    return is_plausible_time(block.time[row]) ? block.time[row] : 0;
  };
  std::ranges::stable_sort(in_time, {}, time_of);

  double time = NAN;
  std::unordered_map<std::int32_t, std::vector<SolutionState>> known;
  const auto states_of = [&](std::int32_t antenna) -> const std::vector<SolutionState>& {
    const auto [entry, is_new] = known.try_emplace(antenna);
    if (is_new) entry->second = chain_.states_of(facets_, time, antenna, frequencies);
    return entry->second;
  };
  const std::size_t correlations = setup.labels.size();
  for (const std::size_t row : in_time) {
    if (std::exchange(time, time_of(row)) != time_of(row)) known.clear();
    const std::vector<SolutionState>& first = states_of(block.antenna1[row]);
    const std::vector<SolutionState>& second = states_of(block.antenna2[row]);
    for (std::size_t channel = 0; channel < places.size(); ++channel) {
      const SolutionState state = std::max(first[channel], second[channel]);
      if (state == SolutionState::good) continue;
      const std::span flags(
          &block.flags[(row * block.extent.channels + places[channel]) * correlations],
          correlations);
      if (write_) std::ranges::fill(flags, 1);
      (state == SolutionState::replaced ? found_.replaced : found_.absent) +=
          std::ranges::count(flags, 0);
    }
  }
}

std::optional<Warning> warning_about(const FlaggedGains& found, std::string_view gains) {
  if (found.replaced + found.absent == 0) return {};
  const std::string unit =
      fmt::format(", or a gain of 1 for the {} whose solution is good at no time", found.absent);
  return warning("flagged-gains",
                 "{}: {} unflagged samples have a flagged solution, and got the nearest good one "
                 "in time{}; give --write-flags to flag them",
                 gains, found.replaced + found.absent, found.absent > 0 ? unit : "");
}

}  // namespace skymodel::io
