#include "cuda/streams/transfer.hpp"

#include <cstring>
#include <limits>

#include "core/methods/blocks.hpp"

namespace skymodel::cuda {

BaselineView baselines_of(const VisibilityBlock& block, std::size_t first_row) {
  BaselineView view = std::visit(
      [&]<typename Real>(const View<const Real, 2>& uvw) {
        return BaselineView{reinterpret_cast<const std::byte*>(&uvw(first_row, 0)), uvw.strides,
                            std::is_same_v<Real, double>, block.uvw_to_metres};
      },
      block.uvw);
  const auto take = [&](auto& column, const auto& array) {
    if (array) column = {&(*array)(first_row), array->strides[0]};
  };
  take(view.intervals, block.intervals);
  take(view.antenna1, block.antenna1);
  take(view.antenna2, block.antenna2);
  return view;
}

SampleView samples_of(const VisibilityBlock& block, std::size_t first_row,
                      std::size_t first_channel) {
  return std::visit(
      [&]<typename Real>(const View<std::complex<Real>, 3>& data) {
        return SampleView{reinterpret_cast<std::byte*>(&data(first_row, first_channel, 0)),
                          data.strides, std::is_same_v<Real, double>};
      },
      block.data);
}

void Transfer::copy_rows(Direction direction) const {
  const auto copy = [=](std::byte* in_block, std::byte* packed, std::size_t bytes) {
    direction == Direction::pack ? std::memcpy(packed, in_block, bytes)
                                 : std::memcpy(in_block, packed, bytes);
  };
  const bool dense = rows_are_dense();
  const std::size_t sample_bytes = block_.sample_bytes();
  for (std::size_t row = 0; row < extent_.rows; ++row) {
    if (!stream_.host_baselines.data<Baseline>()[row].usable()) continue;
    std::byte* packed = stream_.host_samples.data() + row * row_bytes_;
    if (dense) {
      copy(block_.at(row, 0, 0), packed, row_bytes_);
      continue;
    }
    for (std::size_t channel = 0; channel < extent_.channels; ++channel) {
      for (std::size_t correlation = 0; correlation < correlations_;
           ++correlation, packed += sample_bytes) {
        copy(block_.at(row, channel, correlation), packed, sample_bytes);
      }
    }
  }
}

Transfer::Transfer(const VisibilityBlock& block, Operation operation, const Extent& extent,
                   Workspace& workspace)
    : lease_(workspace),
      stream_(lease_.stream()),
      extent_(extent),
      block_(samples_of(block, extent.first_row, extent.first_channel)),
      correlations_(shape_of(block)[2]),
      row_bytes_(extent.channels * correlations_ * block_.sample_bytes()),
      packed_(!rows_are_pinned()) {
  auto* const baselines = stream_.host_baselines.data<Baseline>();
  for (std::size_t row = 0; row < extent.rows; ++row) {
    baselines[row] = baseline_of(block, extent.first_row + row);
    // Such a row must be left alone, and only unpacking can step over it.
    if (!baselines[row].usable()) packed_ = true;
  }
  stream_.copy(stream_.baselines.data(), baselines, extent.rows * sizeof(Baseline));
  if (operation == Operation::predict) return;

  if (packed_) copy_rows(Direction::pack);
  const auto [first, pitch] = host_rows();
  stream_.copy({stream_.samples.data(), row_bytes_}, {first, pitch}, row_bytes_, extent.rows);
}

BaselineView Transfer::baselines() const {
  return baselines_of(with_baselines({}, {stream_.baselines.data<Baseline>(), extent_.rows}));
}

SampleView Transfer::samples() const {
  const auto sample = static_cast<std::ptrdiff_t>(block_.sample_bytes());
  return {stream_.samples.data(),
          {static_cast<std::ptrdiff_t>(row_bytes_),
           static_cast<std::ptrdiff_t>(correlations_) * sample, sample},
          block_.in_double};
}

void Transfer::queue_download() const {
  stream_.copy(host_rows(), {stream_.samples.data(), row_bytes_}, row_bytes_, extent_.rows);
  stream_.mark(stream_.done);
}

void Transfer::finish() const {
  stream_.done.wait();
  if (packed_) copy_rows(Direction::unpack);
}

bool Transfer::rows_are_dense() const {
  const auto dense = samples().strides;
  return (extent_.channels == 1 || block_.strides[1] == dense[1]) &&
         (correlations_ == 1 || block_.strides[2] == dense[2]);
}

bool Transfer::rows_are_pinned() const {
  constexpr std::ptrdiff_t largest_pitch = std::numeric_limits<int>::max();
  const std::ptrdiff_t pitch = block_.strides[0];
  const int gpu = stream_.gpu();
  return rows_are_dense() && pitch >= static_cast<std::ptrdiff_t>(row_bytes_) &&
         pitch <= largest_pitch && locate(gpu, block_.first).pinned &&
         locate(gpu, block_.at(extent_.rows - 1, 0, 0) + row_bytes_ - 1).pinned;
}

Pitched<std::byte> Transfer::host_rows() const {
  if (packed_) return {stream_.host_samples.data(), row_bytes_};
  return {block_.first, static_cast<std::size_t>(block_.strides[0])};
}

}  // namespace skymodel::cuda
