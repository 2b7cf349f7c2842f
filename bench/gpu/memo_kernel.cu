#include "bench/gpu/memo_kernel.hpp"
#include "core/base/units.hpp"
#include "cuda/runtime/launch.cuh"

namespace skymodel::bench {
namespace {

constexpr int threads = 256;

/// The direction cosines are multiplied by 2 pi.
struct alignas(16) Point {
  float l;
  float m;
  float n_minus_1;
  float flux;
};

struct MemoJob {
  cuda::Chunk chunk;
  const Channel* channels;
  const Point* points;
  int count;
};

__global__ void __launch_bounds__(threads) memo_sum(const MemoJob job) {
  const int cell = cuda::global_thread();
  if (cell >= job.chunk.rows * job.chunk.channels) return;
  const Baseline baseline = job.chunk.baselines[cell / job.chunk.channels];
  const double per_metre = job.channels[cell % job.chunk.channels].per_metre;
  const auto u = static_cast<float>(baseline.u * per_metre);
  const auto v = static_cast<float>(baseline.v * per_metre);
  const auto w = static_cast<float>(baseline.w * per_metre);
  float real = 0;
  float imag = 0;
#pragma unroll 8
  for (int index = 0; index < job.count; ++index) {
    const Point point = job.points[index];
    float sine;
    float cosine;
    __sincosf(std::fma(u, point.l, std::fma(v, point.m, w * point.n_minus_1)), &sine, &cosine);
    real = std::fma(point.flux, cosine, real);
    imag = std::fma(point.flux, sine, imag);
  }
  job.chunk.sums[cell] = {real, imag};
}

std::vector<Point> points_of(const Sources& sources) {
  std::vector<Point> points;
  for (std::size_t index = 0; index < sources.sources.size(); ++index) {
    const auto [l, m, n_minus_1] = sources.sources[index].direction;
    points.push_back({static_cast<float>(2 * pi * l), static_cast<float>(2 * pi * m),
                      static_cast<float>(2 * pi * n_minus_1),
                      static_cast<float>(sources.brightness[index].weights.i)});
  }
  return points;
}

class MemoSum : public cuda::ChunkSum {
 public:
  MemoSum(const Sources& sources, int gpu)
      : channels_(cuda::Buffer::upload(gpu, sources.channels)),
        points_(cuda::Buffer::upload(gpu, points_of(sources))),
        count_(static_cast<int>(sources.sources.size())) {}

  void enqueue(const cuda::Chunk& chunk, const cuda::Stream& stream) const override {
    const MemoJob job = {chunk, channels_.data<Channel>() + chunk.first_channel,
                         points_.data<Point>(), count_};
    cuda::launch("the launch of memo_sum", memo_sum,
                 {cuda::blocks_for(chunk.rows * chunk.channels, threads), threads}, job, stream);
  }

 private:
  cuda::Buffer channels_;
  cuda::Buffer points_;
  int count_;
};

}  // namespace

std::unique_ptr<cuda::ChunkSum> plan_memo_sum(const Sources& sources, int gpu) {
  return std::make_unique<MemoSum>(sources, gpu);
}

}  // namespace skymodel::bench
