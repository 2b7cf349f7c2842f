#include "engine/planner/splits.hpp"

#include <algorithm>
#include <map>

namespace skymodel {
namespace {

/// `is_second` gets a member's place in the list.
Split split_where(const SourceIndices& members, const auto& is_second) {
  Split split;
  for (std::size_t index = 0; index < members.size(); ++index) {
    split[is_second(index) ? 1 : 0].push_back(members[index]);
  }
  return split;
}

/// Of an even sample.
double median_of(const std::vector<double>& values) {
  std::vector<double> sample;
  for (std::size_t index = 0; index < values.size(); index += values.size() / 1024 + 1)
    sample.push_back(values[index]);
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::ranges::nth_element(sample, middle);
  return *middle;
}

/// Parts the values over a limit from the others, for limits that grow by `ratio` from `limit` on.
/// A limit is passed over unless it leaves far fewer outliers than the last did.
std::vector<Split> splits_above(const SourceIndices& members, const std::vector<double>& values,
                                double limit, double ratio) {
  std::vector<Split> splits;
  std::size_t last = members.size();
  while (limit > 0) {
    const auto outliers = static_cast<std::size_t>(
        std::ranges::count_if(values, [&](double it) { return it > limit; }));
    if (outliers == 0) break;
    if (2 * outliers <= last) {
      last = outliers;
      splits.push_back(
          split_where(members, [&](std::size_t index) { return values[index] > limit; }));
    }
    limit *= ratio;
  }
  return splits;
}

std::vector<double> values_of(const SourceIndices& members, const auto& value_of) {
  std::vector<double> values(members.size());
  std::ranges::transform(members, values.begin(), value_of);
  return values;
}

/// At any gap that takes up a third of the range.
std::optional<Split> split_at_gap(const SourceIndices& members, const std::vector<double>& values) {
  constexpr int bins = 30;
  const auto [least, most] = std::ranges::minmax(values);
  if (!(most - least > 1e-300)) return {};
  const auto bin_of = [least = least, scale = bins / (most - least)](double value) {
    return static_cast<int>((value - least) * scale);
  };
  std::array<bool, bins + 1> used = {};
  for (const double value : values) used[bin_of(value)] = true;
  const auto gap = std::ranges::search_n(std::span(used).first(bins - 1), bins / 3, false);
  if (gap.empty()) return {};
  const auto first_empty = &gap.front() - used.data();
  return split_where(members,
                     [&](std::size_t index) { return bin_of(values[index]) > first_empty; });
}

}  // namespace

std::vector<Split> splits_by_position(const Sources& sources, const SourceIndices& members) {
  const auto l =
      values_of(members, [&](std::uint32_t it) { return sources.sources[it].direction.l; });
  const auto m =
      values_of(members, [&](std::uint32_t it) { return sources.sources[it].direction.m; });
  const double middle_l = median_of(l);
  const double middle_m = median_of(m);
  std::vector<double> distances(members.size());
  for (std::size_t index = 0; index < members.size(); ++index) {
    distances[index] = std::max(std::abs(l[index] - middle_l), std::abs(m[index] - middle_m));
  }
  // An evenly filled square or disk lies within the first limit.
  std::vector<Split> splits = splits_above(members, distances, 1.75 * median_of(distances), 1.5);
  for (const std::vector<double>* along : {&l, &m}) {
    std::optional<Split> split = split_at_gap(members, *along);
    if (!split) continue;
    if (split->front().size() < split->back().size()) std::swap(split->front(), split->back());
    if (std::ranges::find(splits, *split) == splits.end()) splits.push_back(*std::move(split));
  }
  return splits;
}

std::vector<Split> splits_by_nodes(const Expander& expander, const SourceIndices& members) {
  const auto nodes =
      values_of(members, [&](std::uint32_t it) { return expander.nodes_needed(it); });
  const double usual = median_of(nodes);
  if (std::ranges::max(nodes) < 1.5 * usual) return {};
  return splits_above(members, nodes, 1.2 * usual, 1.3);
}

std::vector<Split> splits_by_size(const Sources& sources, const SourceIndices& members) {
  auto sizes = values_of(members, [&](std::uint32_t it) {
    const auto& [major, minor] = sources.sources[it].ellipse;
    return std::sqrt(major[0] * major[0] + major[1] * major[1] + minor[0] * minor[0] +
                     minor[1] * minor[1]);
  });
  std::vector<double> of_gaussians = sizes;
  std::erase(of_gaussians, 0);
  if (of_gaussians.empty()) return {};
  return splits_above(members, sizes, 5 * median_of(of_gaussians), 3);
}

std::vector<SourceIndices> by_ellipse(const Sources& sources, const SourceIndices& members,
                                      std::size_t most) {
  std::map<std::pair<std::array<double, 3>, std::array<double, 3>>, SourceIndices> alike;
  for (const std::uint32_t member : members) {
    const auto& [major, minor] = sources.sources[member].ellipse;
    alike[{major, minor}].push_back(member);
    if (alike.size() > most) return {};
  }
  std::vector<SourceIndices> lists;
  lists.reserve(alike.size());
  for (auto& [ellipse, own] : alike) lists.push_back(std::move(own));
  return lists;
}

}  // namespace skymodel
