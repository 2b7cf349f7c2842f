#include "cpu/snapshot/geometry.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/units.hpp"
#include "cpu/lane_fft.hpp"

namespace skymodel::cpu {
namespace {

using Axes = std::array<Vector3, 3>;

Vector3 uvw_of(const JonesRow& row) {
  return {row.baseline.u, row.baseline.v, row.baseline.w};
}

/// Roughly, the eigenvector with the greatest eigenvalue of a positive definite matrix.
Vector3 principal_axis(const Axes& matrix) {
  Vector3 axis = std::ranges::max(matrix, {}, [](const Vector3& it) { return dot(it, it); });
  for (int round = 0; round < 4; ++round) axis = normalised(matrix_times(matrix, axis));
  return axis;
}

/// x is where the rows reach furthest, and z where they reach least. Any axes give the right sum.
Axes axes_of(std::span<const JonesRow> rows) {
  // A few outriggers would tilt the plane, though their rows may not be kept.
  std::vector<double> squares;
  squares.reserve(rows.size());
  for (const JonesRow& row : rows) squares.push_back(dot(uvw_of(row), uvw_of(row)));
  const auto median = squares.begin() + std::ssize(squares) / 2;
  std::ranges::nth_element(squares, median);
  Axes moments = {};
  for (const JonesRow& row : rows) {
    const Vector3 uvw = uvw_of(row);
    if (dot(uvw, uvw) > 9 * *median) continue;
    for (std::size_t axis = 0; axis < 3; ++axis)
      moments[axis] = plus(moments[axis], uvw[axis], uvw);
  }
  // So that rows along one line, or of no length, have a plane too.
  const double trace = moments[0][0] + moments[1][1] + moments[2][2];
  for (std::size_t axis = 0; axis < 3; ++axis) moments[axis][axis] += 1e-7 * (trace + 1);
  const auto& [a, b, c] = moments;
  const Vector3 z = principal_axis({cross(b, c), cross(c, a), cross(a, b)});
  Vector3 y = cross(z, principal_axis(moments));
  if (dot(y, y) < 0.5) y = cross(z, std::abs(z[0]) < 0.5 ? Vector3{1, 0, 0} : Vector3{0, 1, 0});
  y = normalised(y);
  return {cross(y, z), y, z};
}

bool is_within(const SnapshotRow& row, double length) {
  return row.metres[0] * row.metres[0] + row.metres[1] * row.metres[1] <= length * length;
}

/// Keeps the items that `order` names, sorted by a pair of numbers, and sorts `order` alike.
template <typename Item>
void sort_by(std::vector<Item>& items, SourceIndices& order, const auto& key_of) {
  std::vector<std::tuple<float, float, std::uint32_t>> keys;
  keys.reserve(order.size());
  for (const std::uint32_t index : order) {
    const auto [major, minor] = key_of(items[index]);
    keys.emplace_back(static_cast<float>(major), static_cast<float>(minor), index);
  }
  std::ranges::sort(keys);
  std::vector<Item> sorted;
  sorted.reserve(order.size());
  for (const auto& key : keys) sorted.push_back(items[order[sorted.size()] = std::get<2>(key)]);
  items = std::move(sorted);
}

}  // namespace

SnapshotExtent::Cells SnapshotExtent::cells(std::size_t axis, double per_metre) const {
  const auto beyond = [](double cells) {
    return static_cast<std::size_t>(std::min(cells + 1e-3, 1e9)) + snapshot_margin;
  };
  const std::size_t half = beyond(metres[axis] * per_metre / spacing(axis));
  const auto needed = static_cast<std::size_t>(2 * oversampling * static_cast<double>(half)) + 1;
  // A small grid must still hold the spread sky.
  const std::size_t size = lane_fft_size(std::max<std::size_t>(needed, 64));
  return {size, beyond(static_cast<double>(size) / (2 * oversampling)), half, spacing(axis)};
}

std::size_t SnapshotExtent::column_cells(double per_metre) const {
  const Cells down = cells(1, per_metre);
  return 2 * std::max(down.half, down.sky_half) + 2;
}

std::size_t SnapshotExtent::grid_cells(double per_metre) const {
  return (2 * cells(0, per_metre).half + 1) * column_cells(per_metre);
}

double SnapshotExtent::height_error(int nodes, double per_metre) const {
  return 2 * std::pow(pi * metres[2] * per_metre * sky[2], nodes) / std::tgamma(nodes + 1);
}

Snapshot::Snapshot(std::span<const Vector3> directions, std::span<const JonesRow> given_rows) {
  const Axes axes = axes_of(given_rows);
  points.reserve(directions.size());
  for (const Vector3& direction : directions) points.push_back(matrix_times(axes, direction));
  Vector3 middle;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const Vector3& it) { return it[axis]; });
    middle[axis] = (low[axis] + high[axis]) / 2;
    extent.sky[axis] = (high[axis] - low[axis]) / 2 + 1e-10;
  }
  for (Vector3& point : points) point = plus(point, -1, middle);
  rows.reserve(given_rows.size());
  for (const JonesRow& row : given_rows) {
    const Vector3 metres = matrix_times(axes, uvw_of(row));
    rows.push_back({metres, dot(metres, middle)});
  }
  extent = within(INFINITY).first;
}

std::pair<SnapshotExtent, std::size_t> Snapshot::within(double length) const {
  std::pair<SnapshotExtent, std::size_t> found = {{extent.sky}, 0};
  for (const SnapshotRow& row : rows) {
    if (!is_within(row, length)) continue;
    found.second += 1;
    for (std::size_t axis = 0; axis < 3; ++axis)
      found.first.metres[axis] = std::max(found.first.metres[axis], std::abs(row.metres[axis]));
  }
  return found;
}

void Snapshot::keep_within(double length, double per_metre) {
  extent = within(length).first;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    if (is_within(rows[row], length)) row_order.push_back(row);
  }
  // A row reads the grid at both uv and -uv.
  const double bands_per_metre = per_metre / extent.spacing(0) / 8;
  sort_by(rows, row_order, [&](const SnapshotRow& row) {
    const auto [u, v, w] = row.metres;
    return std::array{std::floor(std::abs(u) * bands_per_metre), u < 0 ? -v : v};
  });

  for (std::size_t axis = 0; axis < 2; ++axis) {
    const SnapshotExtent::Cells cells = extent.cells(axis, per_metre);
    squares_per_cosine[axis] = cells.spacing * static_cast<double>(cells.size) / 3;
  }
  point_order.resize(points.size());
  std::iota(point_order.begin(), point_order.end(), 0);
  sort_by(points, point_order, [&](const Vector3& point) { return square_of(point); });
}

std::array<double, 2> Snapshot::square_of(const Vector3& point) const {
  return {std::floor(point[1] * squares_per_cosine[1]),
          std::floor(point[0] * squares_per_cosine[0])};
}

}  // namespace skymodel::cpu
