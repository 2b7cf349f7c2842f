#include "io/uvh5/cube.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Shape;
using Triple = std::array<std::size_t, 3>;  // Row, channel, product.

/// `count` runs of `bytes` each. A fixed size compiles to a plain move.
template <std::size_t Bytes = 16>
void copy_runs(char* to, std::size_t to_stride, const char* from, std::size_t from_stride,
               std::size_t count, std::size_t bytes) {
  if constexpr (Bytes > 0) {
    if (bytes != Bytes) return copy_runs<Bytes / 2>(to, to_stride, from, from_stride, count, bytes);
  }
  for (std::size_t run = 0; run < count; ++run) {
    std::memcpy(to + run * to_stride, from + run * from_stride, Bytes > 0 ? Bytes : bytes);
  }
}

/// Copies a box between two dense arrays of the given shapes. Each pointer is the box's corner.
void copy_box(char* to, const Triple& to_shape, const char* from, const Triple& from_shape,
              const Triple& box, std::size_t size) {
  const std::size_t to_cell = to_shape[2] * size;
  const std::size_t from_cell = from_shape[2] * size;
  if (to_cell == from_cell) {
    return copy_runs(to, to_shape[1] * to_cell, from, from_shape[1] * from_cell, box[0],
                     box[1] * to_cell);
  }
  for (std::size_t row = 0; row < box[0]; ++row) {
    copy_runs(to + row * to_shape[1] * to_cell, to_cell, from + row * from_shape[1] * from_cell,
              from_cell, box[1], box[2] * size);
  }
}

/// Calls visit(start, count) for each part of a box that lies in one chunk.
template <typename Visit>
void for_each_piece(const Triple& start, const Triple& count, const Triple& chunk, Visit visit) {
  Triple at = {};
  Triple size = {};
  const auto along = [&](std::size_t axis, auto&& inner) {
    const std::size_t end = start[axis] + count[axis];
    for (at[axis] = start[axis]; at[axis] < end; at[axis] += size[axis]) {
      size[axis] = std::min(chunk[axis] - at[axis] % chunk[axis], end - at[axis]);
      inner();
    }
  };
  along(0, [&] { along(1, [&] { along(2, [&] { visit(at, size); }); }); });
}

}  // namespace

template <typename Byte>
void Cube::transfer(const Slab& slab, hid_t type, Byte* dense) {
  constexpr bool writing = std::is_const_v<Byte>;
  const std::size_t rank = dataset_.shape().size();
  const auto through_hdf5 = [&](const Triple& at, const Triple& size, Byte* memory) {
    Shape start(at.begin(), at.end());
    Shape count(size.begin(), size.end());
    if (rank == 4) {
      start.insert(start.begin() + 1, slab.window);
      count.insert(count.begin() + 1, 1);
    }
    if constexpr (writing) {
      dataset_.write(start, count, type, memory);
    } else {
      dataset_.read(start, count, type, memory);
    }
  };

  const Triple start = {slab.first_row, slab.first_channel, 0};
  const Triple count = {slab.rows, slab.channels, dataset_.shape().back()};
  const Shape& stored = dataset_.chunk();
  if (stored.empty()) return through_hdf5(start, count, dense);

  // HDF5 pays tens of nanoseconds for each run of neighbouring bytes, and h5py's chunks make the
  // runs as short as one sample. Such chunks are moved whole, and interleaved here.
  const std::size_t size = H5Tget_size(type);
  const Triple chunk = {stored[0], stored[rank - 2], stored[rank - 1]};
  const bool whole_cells = chunk[2] >= count[2];
  constexpr std::size_t long_run = 512;
  if (whole_cells && (chunk[1] >= count[1] || chunk[1] * count[2] * size >= long_run)) {
    return through_hdf5(start, count, dense);
  }
  for_each_piece(start, count, chunk, [&](const Triple& at, const Triple& box) {
    piece_.resize(std::max(piece_.size(), box[0] * box[1] * box[2] * size));
    Byte* const corner =
        dense + (((at[0] - start[0]) * count[1] + at[1] - start[1]) * count[2] + at[2]) * size;
    if constexpr (writing) copy_box(piece_.data(), box, corner, count, box, size);
    through_hdf5(at, box, piece_.data());
    if constexpr (!writing) copy_box(corner, count, piece_.data(), box, box, size);
  });
}

void Cube::read(const Slab& slab, hid_t type, void* to) {
  transfer(slab, type, static_cast<char*>(to));
}

void Cube::write(const Slab& slab, hid_t type, const void* from) {
  transfer(slab, type, static_cast<const char*>(from));
}

}  // namespace skymodel::io::uvh5
