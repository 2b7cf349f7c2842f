#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "cuda/cuda.hpp"
#include "cuda/grid/uvw_grid.hpp"

namespace skymodel::cuda {
namespace {

/// Carries weighted samples to the GPU. The host fills one half while the GPU takes the other.
class SampleUploader {
 public:
  SampleUploader(const AdjointJob& job, const Stream& stream, int threads)
      : stream_(stream), threads_(threads), channels_(Buffer::upload(stream.gpu(), job.channels)) {
    const std::size_t bytes = batch_bytes + row_bytes(job.channels.size());
    const int gpu = stream.gpu();
    for (int half = 0; half < 2; ++half) {
      halves_.push_back({Buffer::pinned(gpu, bytes), Buffer::on_gpu(gpu, bytes), Event(gpu)});
    }
  }
  SampleUploader(const SampleUploader&) = delete;
  SampleUploader& operator=(const SampleUploader&) = delete;
  ~SampleUploader() { stream_.drain(); }

  void add(const WeightedRows& rows, const UvwGridView& grid, std::size_t terms_a_sample,
           Progress& progress) {
    const std::size_t all = shape_of(rows.block)[0];
    const std::size_t channels = shape_of(rows.block)[1];
    const std::size_t batch = divide_up(batch_bytes, row_bytes(channels));
    for (std::size_t first = 0; first < all; first += batch) {
      const std::size_t count = std::min(batch, all - first);
      const Half& half = halves_[turn_++ % 2];
      half.copied.wait();
      // The values go first, since they need the stricter alignment.
      auto* const values = half.host.data<std::complex<double>>();
      auto* const baselines = reinterpret_cast<Baseline*>(values + count * channels);
#pragma omp parallel for num_threads(threads_)
      for (std::size_t row = 0; row < count; ++row) {
        baselines[row] = baseline_of(rows.block, first + row);
        rows.weigh(first + row, values + row * channels);
      }
      stream_.copy(half.gpu.data(), half.host.data(), count * row_bytes(channels));
      stream_.mark(half.copied);
      const auto* const uploaded = half.gpu.data<Complex<double>>();
      enqueue_gridding({static_cast<int>(count), static_cast<int>(channels),
                        reinterpret_cast<const Baseline*>(uploaded + count * channels),
                        channels_.data<Channel>() + rows.block.first_channel, uploaded},
                       grid, stream_);
      if (!progress.advance(count * channels * terms_a_sample)) return;
    }
  }

 private:
  struct Half {
    Buffer host;
    Buffer gpu;
    Event copied;
  };

  static constexpr std::size_t batch_bytes = 4 << 20;

  static std::size_t row_bytes(std::size_t channels) {
    return sizeof(Baseline) + channels * sizeof(Complex<double>);
  }

  const Stream& stream_;
  int threads_;
  Buffer channels_;
  std::vector<Half> halves_;
  std::size_t turn_ = 0;
};

}  // namespace

void add_adjoint(const AdjointJob& job, const RowSource& source, int gpu, int threads,
                 Progress& progress) {
  std::vector<double> sums(job.geometry.width * job.geometry.height);
  const Buffer pixels = Buffer::upload(gpu, sums);
  FrameView frame = {};
  Tables tables;
  describe_frame(job.geometry, job.frame, job.design, frame, tables);
  tables.upload(gpu);
  UvwGrid grid(job.design, 1, job.room, false, gpu);
  const PairTransform transform(job.design, false, gpu);
  const Stream& stream = transform.stream();
  SampleUploader uploader(job, stream, threads);

  for (std::size_t first = 0; first < job.design.pairs(); first += job.room) {
    grid.hold(first, stream);
    source([&](const WeightedRows& rows) {
      uploader.add(rows, grid.view(), job.terms_a_sample(), progress);
    });
    if (!progress.advance(0)) return;
    for (const PairView& pair : grid.pairs_of(0)) {
      transform.gather(pair, [&](const Lines& rows) {
        enqueue_rows_to(pixels.data<double>(), frame, pair.w, rows, stream);
      });
    }
  }
  stream.copy(sums.data(), pixels.data(), pixels.bytes());
  stream.synchronize();
  for (const auto& [y, first, last] : job.frame.rows) {
    for (std::size_t x = first; x <= last; ++x)
      job.pixels(y, x) += sums[y * job.geometry.width + x];
  }
}

}  // namespace skymodel::cuda
