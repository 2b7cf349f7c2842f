#include "core/telescope/solution_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/fail.hpp"

namespace skymodel {

SolutionAxis::SolutionAxis(const std::vector<double>& centres, double rounding)
    : centres_(centres), cells_(centres.size()), rounding_(rounding) {
  for (const double centre : centres) {
    if (!std::isfinite(centre)) fail(ErrorKind::input, "one is {}; all must be finite", centre);
  }
  std::iota(cells_.begin(), cells_.end(), 0);
  std::ranges::sort(cells_, {}, [&](std::size_t cell) { return centres[cell]; });
  std::ranges::sort(centres_);
  if (const auto twice = std::ranges::adjacent_find(centres_); twice != centres_.end())
    fail(ErrorKind::input, "{} is there twice; each cell needs a centre of its own", *twice);
}

SolutionAxis::Place SolutionAxis::between(double value) const {
  if (centres_.size() < 2) return {};
  const std::size_t next = std::ranges::upper_bound(centres_, value) - centres_.begin();
  if (next == 0) return {cells_.front(), cells_.front()};
  if (next == centres_.size()) return {cells_.back(), cells_.back()};
  const double spacing = centres_[next] - centres_[next - 1];
  const double weight = (value - centres_[next - 1]) / spacing;
  // At a centre, or halfway between two, rounding must not decide which cells count.
  const double halves = std::round(2 * weight);
  const bool exact = std::abs(weight - halves / 2) <= std::min(rounding_ / spacing, 1e-4);
  if (exact && halves != 1) {
    const std::size_t cell = cells_[halves == 0 ? next - 1 : next];
    return {cell, cell};
  }
  return {cells_[next - 1], cells_[next], exact ? 0.5 : weight};
}

SolutionAxis::Place SolutionAxis::nearest(double value) const {
  const auto [lower, upper, weight] = between(value);
  const std::size_t cell = weight > 0.5 ? upper : lower;
  return {cell, cell};
}

bool SolutionAxis::covers(double value, bool widest) const {
  if (centres_.size() < 2) return true;
  double interval =
      value < lowest() ? centres_[1] - lowest() : highest() - centres_[centres_.size() - 2];
  for (std::size_t next = 1; widest && next < centres_.size(); ++next)
    interval = std::max(interval, centres_[next] - centres_[next - 1]);
  // The cell at the end reaches half an interval beyond its centre.
  return std::max(lowest() - value, value - highest()) <= 1.5 * interval + rounding_;
}

}  // namespace skymodel
