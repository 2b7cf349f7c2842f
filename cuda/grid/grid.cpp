#include "cuda/grid/grid.hpp"

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.hpp"

namespace skymodel::cuda {
namespace {

std::vector<Channel> zero_outside_band(const ImageSky& sky) {
  std::vector<Channel> channels = sky.channels;
  std::ranges::replace_if(
      channels, [&](const Channel& it) { return !sky.in_band(it); }, Channel{});
  return channels;
}

class ImageSum : public ChunkSum {
 public:
  ImageSum(const ImageSky& sky, const GridPlan& plan, int gpu)
      : sky_rows_(static_cast<int>(plan.design.sky_side(1))) {
    FrameView frame = {};
    describe_frame(sky.image, sky.frame.value(), plan.design, frame, tables_);
    tables_.upload(gpu);
    for (int plane = 0; plane < sky.planes.count; ++plane) {
      upload(sky.image, sky.coefficients_of(plane * sky.rank()), frame, gpu);
    }
    const auto pixels = [&](int layer, double w, const Lines& rows, const Stream& stream) {
      const auto [plane, node] = std::div(layer, sky.rank());
      enqueue_rows_from(planes_[plane], sky.nodes[node], w, rows, stream);
    };
    grid_ = std::make_unique<GridSum>(plan, sky.layering(0, sky.channels.size()),
                                      zero_outside_band(sky), Ellipse(), gpu, pixels);
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    const std::optional<Chunk> rest = grid_->enqueue(chunk, stream);
    if (!rest) return;
    // Keeps a launch short enough for a slow GPU that also drives a display.
    const auto height = static_cast<int>(divide_up(1 << 15, planes_.front().frame.width));
    for (int plane = 0; plane < chunk.planes; ++plane) {
      PixelSum job = {*rest, plane, planes_[plane], grid_->grid().reach, grid_->channels()};
      for (; job.first_row < sky_rows_; job.first_row += height, job.chunk.adds = true) {
        job.last_row = std::min(job.first_row + height, sky_rows_);
        enqueue_pixel_sum(job, stream);
      }
    }
  }

 private:
  void upload(const Image& image, const std::vector<Image::Pixels>& coefficients,
              const FrameView& frame, int gpu) {
    const std::size_t size = coefficients.front()->size();
    auto* next =
        buffers_.emplace_back(Buffer::on_gpu(gpu, coefficients.size() * size * sizeof(float)))
            .data<float>();
    planes_.push_back({frame, next, size, static_cast<int>(coefficients.size()),
                       image.reference_frequency,
                       image.frequency_scale == 0 ? 0 : 1 / image.frequency_scale});
    const Stream stream(gpu);
    for (const Image::Pixels& plane : coefficients) {
      stream.copy(std::exchange(next, next + size), plane->data(), size * sizeof(float));
      stream.synchronize();
    }
  }

  int sky_rows_;
  Tables tables_;
  std::vector<Buffer> buffers_;
  std::vector<PixelsView> planes_;
  std::unique_ptr<GridSum> grid_;
};

}  // namespace

GridSum::GridSum(const GridPlan& plan, const Layering& layering, std::span<const Channel> channels,
                 const Ellipse& envelope, int gpu, const EnqueueRows& enqueue_rows)
    : reach_(plan.design.reach),
      grid_(plan.design, static_cast<int>(layering.totals.size()), plan.room, plan.in_float, gpu),
      spectra_{layering.first_channel, static_cast<int>(layering.channels), layering.rank, envelope,
               plan.design.gaussian_kernel ? -1.0 : 1.0} {
  tables_.add(spectra_.channels, channels.subspan(layering.first_channel, layering.channels));
  tables_.add(spectra_.curves, layering.curves);
  tables_.add(spectra_.totals, layering.totals);
  tables_.upload(gpu);

  const PairTransform transform(plan.design, plan.in_float, gpu);
  for (int layer = 0; layer < std::ssize(layering.totals); ++layer) {
    for (const PairView& pair : grid_.pairs_of(layer)) {
      transform.transform_sky(
          [&](const Lines& rows) { enqueue_rows(layer, pair.w, rows, transform.stream()); }, pair);
    }
  }
  transform.stream().synchronize();
}

std::unique_ptr<GridSum> plan_sources(const Sources& sources, const Part& part, int gpu) {
  const GridPlan& plan = part.grid.value();
  Tables tables;
  const auto transformed = [&](const auto& sky, auto& view, const Ellipse& envelope) {
    std::vector<const double*> amplitudes(sky.amplitudes.size());
    for (std::size_t layer = 0; layer < amplitudes.size(); ++layer) {
      tables.add(amplitudes[layer], sky.amplitudes[layer]);
    }
    tables.upload(gpu);
    const auto spread = [&](int layer, double w, const Lines& rows, const Stream& stream) {
      view.amplitudes = amplitudes[layer];
      enqueue_rows_from(view, w, rows, stream);
    };
    return std::make_unique<GridSum>(plan, sky.layering, sources.channels, envelope, gpu, spread);
  };

  if (plan.design.gaussian_kernel) {
    const GaussianSky sky(sources, part);
    const GaussianSky::Tiles tiles =
        sky.tiles(GaussiansView::tile_width, GaussiansView::tile_height);
    GaussiansView view = {sky.cutoff, static_cast<int>(tiles.across)};
    tables.add(view.tile_starts, tiles.starts);
    tables.add(view.members, tiles.members);
    tables.add(view.sources, sky.sources);
    tables.add(view.along_x, sky.corrections[0]);
    tables.add(view.along_y, sky.corrections[1]);
    return transformed(sky, view, plan.design.kernel_ellipse());
  }
  const PointSky sky(sources, part, true);
  const SpreadingKernel& kernel = plan.design.sky_kernel.value();
  PointsView view = {{kernel.width(), kernel.terms()}};
  tables.add(view.taps.coefficients, kernel.coefficients());
  tables.add(view.row_starts, sky.row_starts);
  tables.add(view.across, sky.across);
  tables.add(view.down, sky.down);
  tables.add(view.depth, sky.depth);
  return transformed(sky, view, sky.envelope);
}

std::optional<Chunk> GridSum::enqueue(const Chunk& chunk, const Stream& stream) const {
  enqueue_degridding(chunk, grid_.view(), spectra_, stream);
  if (!chunk.may_have_a_row(
          [&](const Baseline& row) { return row.usable() && !reach_.admit(row); }))
    return {};
  enqueue_masking(chunk, grid_.view(), stream);
  Chunk rest = chunk;
  rest.filter.done = {chunk.row_flags, sizeof(bool)};
  return rest;
}

std::unique_ptr<ChunkSum> plan_image(const ImageSky& sky, const GridPlan& plan, int gpu) {
  return std::make_unique<ImageSum>(sky, plan, gpu);
}

}  // namespace skymodel::cuda
