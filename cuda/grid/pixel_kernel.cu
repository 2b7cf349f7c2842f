// The direct sum of an image, in double, for the few rows that its grid does not reach.

#include "cuda/grid/pixels.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/layers.cuh"

namespace skymodel::cuda {
namespace {

constexpr int pixel_threads = 64;

__global__ void __launch_bounds__(pixel_threads, 1) sum_pixels(const PixelSum job) {
  const Chunk& chunk = job.chunk;
  const int row = global_thread() / chunk.channels;
  if (row >= chunk.rows) return;
  const Baseline baseline = chunk.baselines[row];
  if (!chunk.wants(row, baseline)) return;

  const int own = global_thread() % chunk.channels;
  const Channel channel = job.channels[chunk.first_channel + own];
  const double t = (channel.frequency - job.pixels.reference_frequency) * job.pixels.per_hertz;
  const SkyBox& box = job.reach->box;
  const Drift drift = job.reach->drift_of(baseline);
  const Triple at = box.sheared(baseline);
  const Triple moved = box.sheared(drift.baseline);
  const double centre_path = box.centre_path(baseline);
  const FrameView& frame = job.pixels.frame;
  Complex<double> sum = {};
  for (int index = job.first_row; index < job.last_row && channel.per_metre != 0; ++index) {
    const PixelSpan span = frame.rows[index];
    const double y = static_cast<double>(span.y) - frame.middle_y;
    for (std::size_t pixel = span.first; pixel <= span.last; ++pixel) {
      const double x = static_cast<double>(pixel) - frame.middle_x;
      const double z = depth_of(frame, pixel, span.y);
      const double path = centre_path + at[0] * x + at[1] * y + at[2] * z;
      const double sweep = drift.centre_path + moved[0] * x + moved[1] * y + moved[2] * z;
      const double mean = sinc(path * channel.width) * sinc(sweep * channel.per_metre);
      add_scaled(sum, mean * flux_of(job.pixels, pixel, span.y, t),
                 phasor_of_turns(fraction_of_product(path, channel.per_metre)));
    }
  }
  contribute(chunk.sum(row, own, job.plane), sum, chunk.adds);
}

}  // namespace

void enqueue_pixel_sum(const PixelSum& job, const Stream& stream) {
  launch("the launch of sum_pixels", sum_pixels,
         {blocks_for(job.chunk.rows * job.chunk.channels, pixel_threads), pixel_threads}, job,
         stream);
}

}  // namespace skymodel::cuda
