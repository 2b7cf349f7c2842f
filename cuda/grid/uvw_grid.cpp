#include "cuda/grid/uvw_grid.hpp"

#include <algorithm>

#include "cuda/shared_gpu.hpp"

namespace skymodel::cuda {
namespace {

std::size_t cell_bytes(bool in_float) {
  return in_float ? sizeof(Complex<float>) : sizeof(Complex<double>);
}

void describe_axis(const GridAxis& axis, bool in_float, AxisView& view, Tables& tables) {
  view = {axis.origin, axis.spacing, {axis.width, axis.terms}};
  const std::vector<double>& wide = axis.coefficients;
  if (!in_float) return tables.add(view.taps.coefficients, wide);
  tables.add(view.taps.coefficients, std::vector<float>(wide.begin(), wide.end()));
}

/// Enough lines at a time to fill a GPU, and as much again for cuFFT's own use.
std::size_t work_bytes_for(const GridDesign& design, bool in_float) {
  const std::size_t longest = std::ranges::max(design.fft_sizes);
  const std::size_t lines = std::max(design.sky_side(1), design.axes[0].count);
  const std::size_t cells = std::clamp<std::size_t>(longest * lines / 4, 4 << 10, 4 << 20);
  return std::max(cells, 4 * longest) * cell_bytes(in_float);
}

}  // namespace

UvwGrid::UvwGrid(const GridDesign& design, int layers, std::size_t room, bool in_float, int gpu)
    : w_(design.axes[2]),
      rows_(static_cast<int>(design.side(1))),
      view_{{},
            {},
            {},
            in_float,
            static_cast<std::ptrdiff_t>(design.side(0)),
            static_cast<std::ptrdiff_t>(design.w_plane_cells()),
            static_cast<int>(design.w_planes()),
            0,
            static_cast<int>(room)},
      cells_(Buffer::on_gpu(gpu, std::min(2 * room, layers * design.w_planes()) *
                                     design.w_plane_cells() * cell_bytes(in_float))) {
  view_.cells = cells_.data();
  describe_axis(design.axes[0], in_float, view_.u, tables_);
  describe_axis(design.axes[1], in_float, view_.v, tables_);
  describe_axis(design.axes[2], in_float, view_.w, tables_);
  tables_.add(view_.reach, std::vector{design.reach});
  tables_.upload(gpu);
}

void UvwGrid::hold(std::size_t first, const Stream& stream) {
  view_.first_pair = static_cast<int>(first);
  stream.clear(cells_);
}

std::vector<PairView> UvwGrid::pairs_of(int layer) const {
  const auto cells_of = [&](int plane) {
    return cells_.data() + view_.start_of(layer, plane) * cell_bytes(view_.in_float);
  };
  std::vector<PairView> pairs;
  const int end = std::min(view_.first_pair + view_.room, (view_.planes + 1) / 2);
  for (int plane = view_.first_pair; plane < end; ++plane) {
    const int opposite = view_.planes - 1 - plane;
    pairs.push_back({w_.point(plane), cells_of(plane),
                     opposite == plane ? nullptr : cells_of(opposite), rows_, view_.row_size});
  }
  return pairs;
}

PairTransform::PairTransform(const GridDesign& design, bool in_float, int gpu)
    : stream_(gpu),
      between_(Buffer::on_gpu(gpu, design.scratch_cells() * cell_bytes(in_float))),
      work_(Buffer::on_gpu(gpu, work_bytes_for(design, in_float))),
      along_u_(
          SharedGpu::of(gpu)->fft(static_cast<int>(design.fft_sizes[0]), in_float, work_.bytes())),
      along_v_(
          SharedGpu::of(gpu)->fft(static_cast<int>(design.fft_sizes[1]), in_float, work_.bytes())),
      lines_{in_float, {}, {}, between_.data(), work_.data()} {
  for (const int axis : {0, 1}) {
    const std::vector<double> corrections = design.fft_corrections(axis);
    WavesView& waves = axis == 0 ? lines_.u : lines_.v;
    waves = {static_cast<int>(design.fft_sizes[axis]), static_cast<int>(design.sky_half[axis]),
             static_cast<int>(corrections.size() - 1)};
    tables_.add(waves.corrections, corrections);
  }
  tables_.upload(gpu);
}

void PairTransform::transform(Of of, const Step& before, const Step& after) const {
  const Fft& fft = of == Of::rows ? *along_u_ : *along_v_;
  const int count = 2 * (of == Of::rows ? lines_.v.sky_half : lines_.u.highest) + 1;
  // Few enough for an int to count their cells, however many times the waves repeat.
  const int most =
      std::min(fft.capacity(), (1 << 29) / std::max({lines_.u.highest, lines_.v.highest, 1}));
  for (Lines some = lines_; some.first < count; some.first += most) {
    some.count = std::min(most, count - some.first);
    before(some);
    fft.enqueue(work_.data(), some.count, stream_);
    after(some);
  }
}

void PairTransform::transform_sky(const Step& give, const PairView& pair) const {
  transform(Of::rows, give, [&](const Lines& rows) { enqueue_rows_to_between(rows, stream_); });
  transform(
      Of::columns, [&](const Lines& some) { enqueue_columns_from_between(some, stream_); },
      [&](const Lines& some) { enqueue_columns_to(pair, some, stream_); });
}

void PairTransform::gather(const PairView& pair, const Step& take) const {
  transform(
      Of::columns, [&](const Lines& some) { enqueue_columns_from(pair, some, stream_); },
      [&](const Lines& some) { enqueue_columns_to_between(some, stream_); });
  transform(
      Of::rows, [&](const Lines& rows) { enqueue_rows_from_between(rows, stream_); }, take);
}

void describe_frame(const Image& image, const PixelFrame& frame, const GridDesign& design,
                    FrameView& view, Tables& tables) {
  const SkyCorrection depth = design.sky_correction(2);
  view = {image.width,
          frame.middle[0] - design.sky_half[0],
          static_cast<double>(frame.middle[0]),
          static_cast<double>(frame.middle[1]),
          image.corner.l,
          image.corner.m,
          image.step_x,
          image.step_y,
          frame.box.tangent,
          depth.scale,
          static_cast<int>(depth.powers.size())};
  std::vector<PixelSpan> rows(design.sky_side(1), {0, 1, 0});
  for (const PixelSpan& row : frame.rows) rows[row.y - frame.rows.front().y] = row;
  tables.add(view.depth_powers, depth.powers);
  tables.add(view.along_x, design.pixel_corrections(0));
  tables.add(view.along_y, design.pixel_corrections(1));
  tables.add(view.rows, rows);
}

}  // namespace skymodel::cuda
