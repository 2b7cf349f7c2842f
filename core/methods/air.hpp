#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "core/base/host_device.hpp"

// Isothermal air on a periodic grid, and the step that moves it on any device. The dynamics follow
// Samuel Lord's "Parallel Computation and Distributed Systems Coursework" (University of Plymouth).

namespace skymodel::air {

inline constexpr double gas_constant = 287.058;  ///< J/kg/K
inline constexpr double temperature = 292;       ///< K

/// The cells that sound crosses in a step. Above 1 / sqrt(3), the shortest waves would grow.
inline constexpr double courant_number = 0.5;

/// In seconds, for cells that are `width` metres wide.
inline double time_step(double width) {
  return courant_number * width / std::sqrt(gas_constant * temperature);
}

/// What a cell holds. Mass and vapour are the excess over their means, as shares of those, so that
/// a float keeps small changes. Velocities are on the east, north and top faces, in cells a step.
enum Quantity { mass, vapour, eastward, northward, upward, quantities };

/// How far a cell's values are from those of its six neighbours, and from one another.
struct Offsets {
  std::ptrdiff_t west, east, south, north, below, above, quantity;
};

/// Some whole rows of the grid, as [y][z][quantity][x], with x east, y north and z up. Rows -1 and
/// `rows` are the faces of the slabs on either side, and are not used if the slab is `whole`.
struct Shape {
  SKYMODEL_HOST_DEVICE std::ptrdiff_t index(int quantity, int x, int y, int z) const {
    return (((y + std::ptrdiff_t{1}) * layers + z) * quantities + quantity) * columns + x;
  }

  SKYMODEL_HOST_DEVICE Offsets offsets(int x, int y, int z) const {
    const std::ptrdiff_t layer = std::ptrdiff_t{quantities} * columns;
    const std::ptrdiff_t row = layer * layers;
    return {x == 0 ? columns - 1 : -1,
            x == columns - 1 ? -x : 1,
            row * (whole && y == 0 ? rows - 1 : -1),
            row * (whole && y == rows - 1 ? -y : 1),
            layer * (z == 0 ? layers - 1 : -1),
            layer * (z == layers - 1 ? -z : 1),
            columns};
  }

  std::size_t cells() const { return std::size_t{1} * columns * rows * layers; }
  std::size_t row_size() const { return std::size_t{quantities} * columns * layers; }
  std::size_t size() const { return row_size() * (rows + 2); }

  int columns = 0;
  int rows = 0;
  int layers = 0;
  bool whole = true;
};

/// A face's new velocity, and what then crosses it.
struct Flow {
  float velocity, mass, vapour;
};

/// Through the face between the cells at `back` and `front`. The first has its `velocity`.
[[gnu::always_inline]] SKYMODEL_HOST_DEVICE inline Flow flow_between(const float* back,
                                                                     const float* front,
                                                                     Quantity velocity,
                                                                     std::ptrdiff_t quantity) {
  constexpr auto stiffness = static_cast<float>(2 * courant_number * courant_number);
  const float back_mass = back[mass * quantity];
  const float front_mass = front[mass * quantity];
  const float back_vapour = back[vapour * quantity];
  const float front_vapour = front[vapour * quantity];
  const float share = back[velocity * quantity] -
                      stiffness * (front_mass - back_mass) / (2 + back_mass + front_mass);
  return {share, share * (1 + (share > 0 ? back_mass : front_mass)),
          share * (1 + (share > 0 ? back_vapour : front_vapour))};
}

/// The cells on both sides of a face each work out its flow, to the same bits. So mass is
/// conserved, and a step is one pass that needs only the nearest neighbours.
[[gnu::always_inline]] SKYMODEL_HOST_DEVICE inline void step_cell(const float* cell,
                                                                  const Offsets& to, float* next) {
  const Flow west = flow_between(cell + to.west, cell, eastward, to.quantity);
  const Flow east = flow_between(cell, cell + to.east, eastward, to.quantity);
  const Flow south = flow_between(cell + to.south, cell, northward, to.quantity);
  const Flow north = flow_between(cell, cell + to.north, northward, to.quantity);
  const Flow below = flow_between(cell + to.below, cell, upward, to.quantity);
  const Flow above = flow_between(cell, cell + to.above, upward, to.quantity);
  next[mass * to.quantity] =
      cell[mass * to.quantity] +
      ((west.mass - east.mass) + (south.mass - north.mass) + (below.mass - above.mass));
  next[vapour * to.quantity] =
      cell[vapour * to.quantity] +
      ((west.vapour - east.vapour) + (south.vapour - north.vapour) + (below.vapour - above.vapour));
  next[eastward * to.quantity] = east.velocity;
  next[northward * to.quantity] = north.velocity;
  next[upward * to.quantity] = above.velocity;
}

/// The air of a Shape, on some device.
class Slab {
 public:
  virtual ~Slab() = default;

  /// Unless the slab is whole, write both of its neighbours' faces before each step.
  virtual void step() = 0;
  /// The values last until the next step.
  virtual std::span<const float> read(int first_row, int rows) = 0;
  virtual void write(int row, std::span<const float> values) = 0;
};

}  // namespace skymodel::air
