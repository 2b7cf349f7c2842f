#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "core/base/complex.hpp"
#include "core/base/host_device.hpp"
#include "core/base/index_range.hpp"
#include "core/methods/engine.hpp"
#include "core/methods/row_limits.hpp"
#include "cuda/runtime/runtime.hpp"

// What the streams hand to a method: a chunk of a block, in a GPU's memory.

namespace skymodel::cuda {

/// One value for each row of a block. Without an array, each is zero.
template <typename T>
struct ColumnView {
  SKYMODEL_HOST_DEVICE T operator[](std::ptrdiff_t row) const {
    if (first == nullptr) return 0;
    return *reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(first) + row * stride);
  }

  const T* first = nullptr;
  std::ptrdiff_t stride = 0;
};

/// A VisibilityBlock's rows, in a form that a kernel can take.
struct BaselineView {
  SKYMODEL_HOST_DEVICE Baseline operator[](std::ptrdiff_t row) const {
    const auto metres = [&](int axis) {
      const std::byte* const address = first + row * strides[0] + axis * strides[1];
      return to_metres * (in_double ? *reinterpret_cast<const double*>(address)
                                    : *reinterpret_cast<const float*>(address));
    };
    return {metres(0), metres(1), metres(2), intervals[row], antenna1[row], antenna2[row]};
  }

  const std::byte* first;
  std::array<std::ptrdiff_t, 2> strides;
  bool in_double;
  double to_metres;
  ColumnView<double> intervals = {};
  ColumnView<std::int32_t> antenna1 = {};
  ColumnView<std::int32_t> antenna2 = {};
};

/// A VisibilityBlock's data, likewise.
struct SampleView {
  SKYMODEL_HOST_DEVICE std::byte* at(std::size_t row, std::size_t channel,
                                     std::size_t correlation) const {
    return first + static_cast<std::ptrdiff_t>(row) * strides[0] +
           static_cast<std::ptrdiff_t>(channel) * strides[1] +
           static_cast<std::ptrdiff_t>(correlation) * strides[2];
  }
  std::size_t sample_bytes() const { return 2 * (in_double ? sizeof(double) : sizeof(float)); }

  std::byte* first;
  std::array<std::ptrdiff_t, 3> strides;
  bool in_double;
};

/// Chunks are this many channels wide, or a multiple, unless a block or a run ends there.
inline constexpr int channel_granule = 64;

/// A method's working space has at least this much for each channel, counted in whole granules.
inline constexpr std::size_t work_bytes_per_channel = 1024;

/// The rows that a method is to take: those within some limits, or else those beyond them.
struct RowFilter {
  SKYMODEL_HOST_DEVICE bool passes(const Baseline& row) const {
    return row.usable() && limits.admit(row) != beyond;
  }

  RowLimits limits = {};
  bool beyond = false;
  ColumnView<bool> done = {};  ///< The rows that a grid has taken. It is in the GPU's memory.
};

/// Small enough for an int to count its samples. Only offsets into blocks and models need more.
struct Chunk {
  SKYMODEL_HOST_DEVICE Complex<double>& sum(int row, int channel, int plane, int part = 0) const {
    return sums[((part * rows + row) * pitch + channel) * planes + plane];
  }

  /// Whether the method in hand is to compute a row, which has that baseline.
  SKYMODEL_HOST_DEVICE bool wants(int row, const Baseline& baseline) const {
    return filter.passes(baseline) && !filter.done[row];
  }

  /// Some of its channels, as the observation counts them.
  Chunk with_channels(IndexRange some) const {
    Chunk narrower = *this;
    narrower.first_channel = some.first;
    narrower.channels = static_cast<int>(some.count);
    narrower.sums += (some.first - first_channel) * planes;
    return narrower;
  }

  /// Where the host cannot see the rows, any of them may pass the test.
  template <typename Test>
  bool may_have_a_row(Test test) const {
    return baselines_on_host == nullptr ||
           std::any_of(baselines_on_host, baselines_on_host + rows, test);
  }

  BaselineView baselines;
  const Baseline* baselines_on_host;  ///< Null if the block lives on the GPU.
  bool* row_flags;                    ///< Room for `filter.done`.
  int rows;
  int channels;
  std::size_t first_channel;  ///< Of the observation.
  int planes;
  Complex<double>* sums;  ///< [part][row][channel][plane]
  int pitch;              ///< The channels from one row's sums to the next's.
  int room_for_parts;     ///< A method may use the parts after the first as it likes.
  int multiprocessors;    ///< That a launch should fill.
  int tile_columns;       ///< As in StreamOptions.
  std::byte* work;
  std::size_t work_bytes;
  RowFilter filter = {};
  bool adds = false;  ///< To the sums, rather than setting them.
};

/// One method's plan on one GPU.
class ChunkSum {
 public:
  virtual ~ChunkSum() = default;

  /// Called once, before any chunk, with the working space that each will have.
  virtual void fit(std::size_t /*work_bytes*/) {}

  /// The ranges of channels, in order, of which a part costs as much as the whole.
  virtual std::vector<IndexRange> indivisible() const { return {}; }

  /// Whether antennas may respond differently, so that a zero baseline between two is complex.
  virtual bool antennas_differ() const { return false; }

  /// Queues the work that sets `chunk.sums`, or adds to them, in the rows that pass its filter.
  virtual void enqueue(const Chunk& chunk, const Stream& stream) const = 0;
};

}  // namespace skymodel::cuda
