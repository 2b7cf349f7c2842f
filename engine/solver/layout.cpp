#include "engine/solver/layout.hpp"

#include <algorithm>

#include "core/sky/polarisation.hpp"

namespace skymodel::solver {

std::optional<FeedPair> feeds_of(Correlation correlation) {
  using enum Correlation;
  if (correlation == xx || correlation == rr) return FeedPair{0, 0};
  if (correlation == yy || correlation == ll) return FeedPair{1, 1};
  if (correlation == xy || correlation == rl) return FeedPair{0, 1};
  if (correlation == yx || correlation == lr) return FeedPair{1, 0};
  return {};
}

Layout::Layout(GainKind gain_kind, std::size_t direction_count, bool unpolarised)
    : kind(gain_kind), directions(direction_count), one_plane(unpolarised), pairs{{0, 0}} {
  if (feeds() == 2) pairs.push_back({1, 1});
  if (feeds() == 2 && (kind == GainKind::full || !one_plane))
    pairs.insert(pairs.end(), {{0, 1}, {1, 0}});

  const std::size_t columns = kind == GainKind::full ? 2 : 1;
  for (std::size_t direction = 0; direction < directions; ++direction) {
    for (std::size_t first = 0; first < columns; ++first) {
      for (std::size_t second = 0; second < columns; ++second) {
        if (one_plane && first != second) continue;
        terms.push_back({direction, columns * direction + first, columns * direction + second});
      }
    }
  }
}

std::vector<Layout::Input> Layout::inputs_of(std::span<const Correlation> correlations) const {
  const bool full = kind == GainKind::full;
  std::vector<Input> inputs;
  for (std::size_t index = 0; index < correlations.size(); ++index) {
    if (one_plane && !full && !carries_intensity(correlations[index])) continue;
    const FeedPair pair = feeds() == 2 ? feeds_of(correlations[index]).value() : FeedPair{};
    Input input = {index, static_cast<std::size_t>(std::ranges::find(pairs, pair) - pairs.begin()),
                   std::vector<std::size_t>(terms.size(), one_plane ? 0 : index)};
    for (std::size_t term = 0; full && !one_plane && term < terms.size(); ++term) {
      const FeedPair element = {terms[term].first % 2, terms[term].second % 2};
      input.planes[term] =
          std::ranges::find(correlations, element, feeds_of) - correlations.begin();
    }
    inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace skymodel::solver
