#include "cpu/grid/uvw_grid.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/huge_pages.hpp"

namespace skymodel::cpu {
namespace {

/// The low 21 bits, with two zeros after each.
std::uint64_t spaced_bits(std::uint64_t x) {
  x &= 0x1fffff;
  x = (x | x << 32) & 0x1f00000000ffff;
  x = (x | x << 16) & 0x1f0000ff0000ff;
  x = (x | x << 8) & 0x100f00f00f00f00f;
  x = (x | x << 4) & 0x10c30c30c30c30c3;
  return (x | x << 2) & 0x1249249249249249;
}

}  // namespace

std::shared_ptr<void> zeroed_pages(std::size_t bytes) {
  constexpr std::size_t page = 4096;
  std::size_t space = bytes + page;
  std::shared_ptr<void> owner(std::calloc(space, 1), std::free);
  void* start = owner.get();
  if (start == nullptr) throw std::bad_alloc();
  std::align(page, bytes, start, space);
  prefer_huge_pages(start, bytes);
  return {owner, start};
}

template <typename Real>
UvwGrid<Real>::UvwGrid(GridDesign of, int layers, std::size_t room, const Slab& part)
    : design(std::move(of)),
      slab(part),
      room_(room),
      // The kernel reads whole vectors and a fixed number of rows, and gives the surplus no weight.
      numbers_(2 * (std::min(2 * room, layers * design.w_planes()) * slab.w_plane_cells +
                    8 * slab.row_size)),
      cells_(zeroed_pages(numbers_ * sizeof(Real))),
      w_planes_(slab.whole() ? 1 : 2, std::vector<Real*>(layers * design.w_planes())),
      taps_{taps_along(0), taps_along(1), taps_along(2)} {}

template <typename Real>
Taps<Real> UvwGrid<Real>::taps_along(int axis) const {
  return {design.axes[axis].width, design.axes[axis].coefficients, axis == 0 ? 2 : 1};
}

template <typename Real>
std::vector<WPlanePair<Real>> UvwGrid<Real>::hold(std::size_t first) {
  for (std::vector<Real*>& side : w_planes_) std::ranges::fill(side, nullptr);
  auto* next = static_cast<Real*>(cells_.get());
  const auto give_room = [&](Real*& w_plane) {
    w_plane = std::exchange(next, next + 2 * slab.w_plane_cells);
    return w_plane + 2 * slab.margin;
  };
  std::vector<WPlanePair<Real>> held;
  for (std::size_t pair = first; pair < std::min(first + room_, pairs()); ++pair) {
    const std::size_t layer = pair / design.pairs();
    const std::size_t index = pair % design.pairs();
    const std::size_t opposite = design.w_planes() - 1 - index;
    const std::size_t start = layer * design.w_planes();
    held.push_back({static_cast<int>(layer), design.axes[2].point(index),
                    give_room(w_planes_.front()[start + index]), nullptr});
    if (opposite != index) held.back().mirror = give_room(w_planes_.back()[start + opposite]);
  }
  return held;
}

template <typename Real>
void UvwGrid<Real>::drop(int layer) {
  for (std::vector<Real*>& side : w_planes_)
    std::fill_n(&side[layer * design.w_planes()], design.w_planes(), nullptr);
}

template <typename Real>
void UvwGrid<Real>::set_to_zero() {
  std::fill_n(static_cast<Real*>(cells_.get()), numbers_, 0);
}

template <typename Real>
GridWalk<Real> UvwGrid<Real>::walk(std::size_t side, GridLine line,
                                   std::span<const double> per_metre) const {
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = design.axes[axis];
    line.start[axis] = (line.start[axis] - along.origin) / along.spacing;
    line.slope[axis] /= along.spacing;
  }
  const std::size_t first =
      side == 0 ? slab.first_column : design.axes[0].count - slab.first_column - slab.columns;
  return {w_planes_[side].data(),
          static_cast<int>(w_planes_[side].size() / design.w_planes()),
          static_cast<std::ptrdiff_t>(design.w_planes()),
          static_cast<std::ptrdiff_t>(2 * slab.row_size),
          static_cast<double>(first) - static_cast<double>(slab.margin),
          static_cast<double>(slab.margin + slab.columns),
          {taps_[0].table(), taps_[1].table(), taps_[2].table()},
          line,
          per_metre.data(),
          per_metre.size()};
}

template <typename Real>
void UvwGrid<Real>::sort(const VisibilityBlock& block, std::span<std::size_t> rows) const {
  std::vector<std::pair<std::uint64_t, std::size_t>> keys;
  keys.reserve(rows.size());
  for (const std::size_t row : rows) {
    const Triple at = design.reach.box.sheared(baseline_of(block, row));
    const double per_metre = std::copysign(design.reach.highest, at[1]);
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const GridAxis& along = design.axes[axis];
      const double cell = (at[axis] * per_metre - along.origin) / along.spacing;
      key |= spaced_bits(static_cast<std::uint64_t>(cell + 1)) << axis;
    }
    keys.emplace_back(key, row);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, rows.begin(), [](const auto& key) { return key.second; });
}

template class UvwGrid<float>;
template class UvwGrid<double>;

}  // namespace skymodel::cpu
