#include "core/base/fail.hpp"
#include "core/sky/validate.hpp"

namespace skymodel {
namespace {

/// A stride of 0 repeats one value, which is fine for what is only read.
template <typename T, std::size_t Rank>
void require_whole_steps(const View<T, Rank>& view, const char* name) {
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    const std::size_t step = std::abs(view.strides[axis]);
    if (view.shape[axis] < 2 || step == 0 || step >= sizeof(T)) continue;
    fail(ErrorKind::usage,
         "a stride of the {} is {}, but strides are in bytes, and each value has {}", name,
         view.strides[axis], sizeof(T));
  }
}

}  // namespace

void validate_shapes(const VisibilityBlock& block, std::size_t channels, std::size_t correlations) {
  const auto shape = shape_of(block);
  const auto uvw = std::visit([](const auto& view) { return view.shape; }, block.uvw);
  if (uvw[0] != shape[0] || uvw[1] != 3) {
    fail(ErrorKind::usage, "uvw is {} x {}, but {} rows of data need {} x 3", uvw[0], uvw[1],
         shape[0], shape[0]);
  }
  if (block.first_channel > channels || shape[1] > channels - block.first_channel) {
    fail(ErrorKind::usage, "the block has {} channels from channel {}, but the observation has {}",
         shape[1], block.first_channel, channels);
  }
  if (shape[2] != correlations) {
    fail(ErrorKind::usage, "the block has {} correlations, but the observation has {}", shape[2],
         correlations);
  }
  const auto require_like_data = [&](const char* name, const auto& view) {
    if (!view || view->shape == shape) return;
    fail(ErrorKind::usage, "the {} are {} x {} x {}, but the data are {} x {} x {}", name,
         view->shape[0], view->shape[1], view->shape[2], shape[0], shape[1], shape[2]);
  };
  require_like_data("flags", block.flags);
  require_like_data("weights", block.weights);
  const auto require_one_a_row = [&](const char* name, const auto& view) {
    if (!view || view->shape[0] == shape[0]) return;
    fail(ErrorKind::usage, "{} has {} rows, but the data have {}", name, view->shape[0], shape[0]);
  };
  require_one_a_row("times", block.times);
  require_one_a_row("antenna1", block.antenna1);
  require_one_a_row("antenna2", block.antenna2);
}

void validate_memory(const VisibilityBlock& block) {
  const auto require_address = [](const auto& view) {
    if (view.data == nullptr)
      fail(ErrorKind::usage, "one of the block's arrays has a null address");
  };
  const auto check = [&](const auto& view, const char* name) {
    if (!view) return;
    require_address(*view);
    require_whole_steps(*view, name);
  };
  std::visit(require_address, block.uvw);
  std::visit(require_address, block.data);
  std::visit([](const auto& uvw) { require_whole_steps(uvw, "uvw"); }, block.uvw);
  if (std::visit([](const auto& uvw) { return uvw.strides[1] == 0; }, block.uvw)) {
    fail(ErrorKind::usage, "the stride from u to v and w is 0");
  }
  check(block.flags, "flags");
  check(block.weights, "weights");
  check(block.intervals, "intervals");
  check(block.times, "times");
  check(block.antenna1, "first antennas");
  check(block.antenna2, "second antennas");
}

void validate_row(const Baseline& baseline, std::size_t row) {
  if (baseline.usable()) return;
  if (Baseline{baseline.u, baseline.v, baseline.w}.usable()) {
    fail(ErrorKind::input, "row {} has an interval of {} s; it must be from 0 to {:g} s", row,
         baseline.interval, limits::interval_seconds);
  }
  fail(ErrorKind::input,
       "row {} has uvw ({}, {}, {}) m; on a row that is not wholly flagged, each must be finite "
       "and within {:g} m",
       row, baseline.u, baseline.v, baseline.w, limits::baseline_metres);
}

}  // namespace skymodel
