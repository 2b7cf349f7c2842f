#include "pipeline/peel/cell_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/arithmetic.hpp"

namespace skymodel::io {
namespace {

/// Zero for one value.
double median_step(std::span<const double> values) {
  if (values.size() < 2) return 0;
  std::vector<double> steps(values.size() - 1);
  std::ranges::transform(values.subspan(1), values, steps.begin(), std::minus());
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

}  // namespace

CellAxis::CellAxis(const std::vector<std::vector<double>>& stretches, CellLength length) {
  for (const std::vector<double>& values : stretches) cut(values, length);
  place_entries();
}

void CellAxis::cut(std::span<const double> values, CellLength length) {
  const double step = median_step(values);
  const bool by_extent = length.extent > 0 && step > 0;
  const std::size_t count = length.count > 0 ? length.count : divide_up(values.size(), 10);
  const double steps =
      by_extent ? std::max(1.0, std::round(length.extent / step)) : static_cast<double>(count);
  const double reach = std::min((steps - 0.5) * step, length.extent);

  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    const auto belongs = [&](std::size_t next) {
      if (by_extent) return values[next] - values[first] < reach;
      return next - first < count && values[next] - values[next - 1] < (steps + 0.5) * step;
    };
    for (++end; end < values.size() && belongs(end);) ++end;
    const double span = values[end - 1] - values[first];
    const bool is_whole = end - first == values.size() || (!by_extent && end - first == count);
    const double nominal_span = is_whole ? span : std::max(span, (steps - 1) * step);
    cells_.push_back({values[first], values[end - 1], values[first] + nominal_span / 2});
  }
}

void CellAxis::place_entries() {
  // Whether the values on either side of a cell's end are nearest their own centres, with room for
  // rounding.
  const auto parts_well = [&](std::size_t cell) {
    if (cell + 1 == cells_.size()) return true;
    const Cell& left = cells_[cell];
    const Cell& right = cells_[cell + 1];
    const double edge = (left.centre + right.centre) / 2;
    const double margin = (right.first - left.last) / 8;
    return edge > left.last + margin && edge < right.first - margin;
  };
  for (std::size_t cell = cells_.size(); cell-- > 0;) {
    if (!parts_well(cell)) cells_[cell].centre = std::min(cells_[cell].centre, cells_[cell].last);
  }
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    Cell& it = cells_[cell];
    it.entries.first = entries_.size();
    if (cell > 0 && !parts_well(cell - 1) && it.first < it.centre) entries_.push_back(it.first);
    entries_.push_back(it.centre);
    if (!parts_well(cell) && it.last > it.centre) entries_.push_back(it.last);
    it.entries.count = entries_.size() - it.entries.first;
    owners_.resize(entries_.size(), cell);
  }
}

std::size_t CellAxis::cell_of(double value) const {
  std::size_t entry = std::ranges::lower_bound(entries_, value) - entries_.begin();
  if (entry == entries_.size() ||
      (entry > 0 && value - entries_[entry - 1] <= entries_[entry] - value))
    entry -= 1;
  return owners_[entry];
}

}  // namespace skymodel::io
