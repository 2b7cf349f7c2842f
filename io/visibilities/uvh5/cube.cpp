#include "io/visibilities/uvh5/cube.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/base/limits.hpp"

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Shape;
using Triple = std::array<std::size_t, 3>;  // Row, channel, correlation.

/// Where one correlation lies in a run of pieces that were read or will be written chunk by chunk.
struct Plane {
  char* first;
  std::size_t stride;
};

/// From the dense array if that is const, and otherwise to it.
template <typename Byte>
void move(char* planar, Byte* dense, std::size_t bytes) {
  if constexpr (std::is_const_v<Byte>) {
    std::memcpy(planar, dense, bytes);
  } else {
    std::memcpy(dense, planar, bytes);
  }
}

/// Moves samples between their planes and a box of a dense array. A size that is known here
/// compiles to a plain move.
template <std::size_t Size = 16, typename Byte>
void interleave(std::span<const Plane> planes, Byte* dense, std::size_t row_stride, Triple box,
                std::size_t size) {
  if constexpr (Size > 1) {
    if (size != Size) return interleave<Size / 2>(planes, dense, row_stride, box, size);
  }
  const std::size_t cell = planes.size() * Size;
  for (std::size_t row = 0; row < box[0]; ++row, dense += row_stride) {
    if (constexpr std::size_t ahead = 4; row + ahead < box[0]) {
      for (std::size_t byte = 0; byte < box[1] * cell; byte += 64) {
        __builtin_prefetch(dense + ahead * row_stride + byte);
      }
    }
    if (planes[0].stride == cell) {  // The chunks hold whole cells.
      move<Byte>(planes[0].first + row * box[1] * cell, dense, box[1] * cell);
      continue;
    }
    for (std::size_t correlation = 0; correlation < planes.size(); ++correlation) {
      const auto [first, stride] = planes[correlation];
      char* planar = first + row * box[1] * stride;
      Byte* sample = dense + correlation * Size;
      for (std::size_t channel = 0; channel < box[1]; ++channel, planar += stride, sample += cell) {
        move<Byte>(planar, sample, Size);
      }
    }
  }
}

/// Calls visit(first, count) for each part of a range that lies in one chunk.
template <typename Visit>
void for_each_part(std::size_t first, std::size_t count, std::size_t chunk, Visit visit) {
  for (const std::size_t end = first + count; first < end;) {
    const std::size_t part = std::min(chunk - first % chunk, end - first);
    visit(first, part);
    first += part;
  }
}

}  // namespace

template <typename Byte>
void Cube::transfer(const Slab& slab, hid_t type, Byte* dense) {
  constexpr bool writing = std::is_const_v<Byte>;
  const std::size_t rank = dataset_.shape().size();
  const auto through_hdf5 = [&](const Triple& at, const Triple& box, Byte* memory) {
    Shape start(at.begin(), at.end());
    Shape count(box.begin(), box.end());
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

  // HDF5 pays tens of nanoseconds for each run of neighbouring bytes, and h5py's chunks make the
  // runs as short as one sample. Such chunks are moved whole, and interleaved here.
  const Shape& chunk = dataset_.chunk();
  const std::size_t correlations = dataset_.shape().back();
  const std::size_t size = H5Tget_size(type);
  constexpr std::size_t long_run = 512;
  if (chunk.empty() ||
      (chunk.back() >= correlations &&
       (chunk[rank - 2] >= slab.channels || chunk[rank - 2] * correlations * size >= long_run))) {
    return through_hdf5({slab.first_row, slab.first_channel, 0},
                        {slab.rows, slab.channels, correlations}, dense);
  }

  const std::size_t row_stride = slab.channels * correlations * size;
  const auto move_cells = [&](std::size_t row, std::size_t rows, std::size_t channel,
                              std::size_t channels) {
    const std::size_t plane_bytes = rows * channels * size;
    pieces_.resize(std::max(pieces_.size(), plane_bytes * correlations));
    std::array<Plane, limits::correlations> planes = {};
    for_each_part(0, correlations, chunk.back(), [&](std::size_t first, std::size_t count) {
      for (std::size_t index = 0; index < count; ++index) {
        planes[first + index] = {&pieces_[first * plane_bytes + index * size], count * size};
      }
    });
    const auto move_dense = [&] {
      const std::size_t corner = (row - slab.first_row) * row_stride +
                                 (channel - slab.first_channel) * correlations * size;
      interleave({planes.data(), correlations}, dense + corner, row_stride, {rows, channels}, size);
    };
    if (writing) move_dense();
    for_each_part(0, correlations, chunk.back(), [&](std::size_t first, std::size_t count) {
      through_hdf5({row, channel, first}, {rows, channels, count}, planes[first].first);
    });
    if (!writing) move_dense();
  };
  for_each_part(slab.first_row, slab.rows, chunk[0], [&](std::size_t row, std::size_t rows) {
    for_each_part(
        slab.first_channel, slab.channels, chunk[rank - 2],
        [&](std::size_t first, std::size_t count) { move_cells(row, rows, first, count); });
  });
}

void Cube::read(const Slab& slab, hid_t type, void* to) {
  transfer(slab, type, static_cast<char*>(to));
}

void Cube::write(const Slab& slab, hid_t type, const void* from) {
  transfer(slab, type, static_cast<const char*>(from));
}

}  // namespace skymodel::io::uvh5
