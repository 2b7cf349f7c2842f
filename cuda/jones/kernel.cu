// Sums from tables of Jones matrices. A block of threads takes one row and a tile of channels. A
// thread takes one lane of every pack, so that sixteen read neighbouring numbers of a table, and
// one column of the tile. At the end the lanes are added in double.

#include <algorithm>

#include "cuda/jones/products.cuh"
#include "cuda/terms/source_split.cuh"

namespace skymodel::cuda {
namespace {

constexpr int jones_lanes = pack_size;
constexpr int jones_columns = 8;
constexpr int jones_threads = jones_lanes * jones_columns;
template <typename Real>
constexpr int resident_jones_tiles = sizeof(Real) == sizeof(float) ? 3 : 2;

template <typename T>
using ByLane = std::array<T, jones_lanes>;

/// The plan allows float for errors that coinciding sources share, so __sincosf would not do.
template <typename Real>
__device__ Complex<Real> phasor_on(double path, double per_metre) {
  const double turns = fraction_of_product(path, per_metre);
  if constexpr (std::is_same_v<Real, float>) {
    return fine_phasor(phase_of(turns));
  } else {
    return phasor_of_turns(turns);
  }
}

/// A thread's place in its tile, and its sums for some neighbouring channels.
template <typename Real, int Parameters, int Channels>
class JonesThread {
 public:
  static constexpr int tile = jones_columns * Channels;
  /// [channel or node][Stokes parameter][lane]
  using Staged = std::array<std::array<ByLane<Complex<Real>>, Parameters>, tile>;

  __device__ JonesThread(const JonesJob<Real>& job, const Baseline& row)
      : job_(job),
        lane_(static_cast<int>(threadIdx.x) % jones_lanes),
        column_(static_cast<int>(threadIdx.x) / jones_lanes),
        first_in_chunk_(static_cast<int>(blockIdx.y) * tile),
        first_in_task_(static_cast<int>(job.chunk.first_channel) + first_in_chunk_),
        channels_(std::min(int{tile}, job.chunk.channels - first_in_chunk_)),
        products_(job, row, lane_) {}

  /// Every thread of the block must call this.
  __device__ void write_totals() const {
    auto& staged = shared_memory<Staged>();
    __syncthreads();  // Nobody still reads the last pack.
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel) {
#pragma unroll
      for (int parameter = 0; parameter < Parameters; ++parameter)
        staged[column_ * Channels + channel][parameter][lane_] = sums_[channel][parameter];
    }
    __syncthreads();
    const int channel = static_cast<int>(threadIdx.x);
    if (channel >= channels_) return;
    const Chunk& chunk = job_.chunk;
    const auto part = static_cast<int>(blockIdx.z);
#pragma unroll
    for (int plane = 0; plane < Parameters; ++plane) {
      if (plane >= chunk.planes) break;
      Complex<double> total = {};
      for (const auto [real, imag] : staged[channel][static_cast<int>(job_.stokes[plane])])
        contribute(total, {real, imag}, true);
      contribute(chunk.sum(static_cast<int>(blockIdx.x), first_in_chunk_ + channel, plane, part),
                 total, chunk.adds && part == 0);
    }
  }

 protected:
  using Values = JonesProducts<Real, Parameters>::Values;

  __device__ bool has_channels() const {
    return column_ * Channels < channels_;
  }

  __device__ void add(int channel, const Values& values, Complex<Real> phasor) {
#pragma unroll
    for (int parameter = 0; parameter < Parameters; ++parameter) {
      Complex<Real>& sum = sums_[channel][parameter];
      sum = multiply_add(values[parameter], phasor, sum);
    }
  }

  const JonesJob<Real>& job_;
  int lane_;
  int column_;
  int first_in_chunk_;
  int first_in_task_;
  int channels_;  ///< Of the tile.
  JonesProducts<Real, Parameters> products_;
  std::array<Values, Channels> sums_ = {};
};

/// For tables that hold every channel.
template <typename Real, int Parameters>
class ChannelThread : public JonesThread<Real, Parameters, 1> {
  using Base = JonesThread<Real, Parameters, 1>;

 public:
  using Stage = Base::Staged;
  using Base::Base;

  __device__ void sum_packs(int first, int end) {
    if (!this->has_channels()) return;
    const int node = this->first_in_task_ + this->column_;
    const double per_metre = this->job_.batch.nodes[node].per_metre;
    for (int pack = first; pack < end; ++pack) {
      this->add(0, this->products_.at(pack, node),
                phasor_on<Real>(this->products_.path(pack), per_metre));
    }
  }
};

/// For tables that hold a few nodes. For each pack, the columns share out the nodes and stage their
/// products. Then each interpolates those to its own channels.
template <typename Real, int Parameters, int Channels = interpolated_tile<Real> / jones_columns>
class InterpolatingThread : public JonesThread<Real, Parameters, Channels> {
  using Base = JonesThread<Real, Parameters, Channels>;
  using Values = Base::Values;
  static_assert(Base::tile >= JonesDelay::most_nodes);

  struct alignas(16) Weights {
    std::array<Real, Channels> of_channels;
  };

  /// A source's path. For float, also its phase at the tile's first channel and its step.
  struct Seed {
    double path;
    Phase first;
    Phase step;
  };

 public:
  struct Stage {
    Base::Staged products;
    std::array<std::array<Weights, jones_columns>, JonesDelay::most_nodes> weights;
    ByLane<Seed> seeds;
  };
  using Base::Base;

  /// Every thread of the block must call this.
  __device__ void sum_packs(int first, int end) {
    auto& stage = shared_memory<Stage>();
    stage_weights(stage);
    for (int pack = first; pack < end; ++pack) {
      __syncthreads();  // Nobody still reads the last pack.
      stage_pack(stage, pack);
      __syncthreads();
      if (this->has_channels()) add_pack(stage);
    }
  }

 private:
  __device__ int rank() const { return this->job_.batch.rank; }

  __device__ double per_metre(int in_tile) const {
    return std::fma(this->job_.step, static_cast<double>(this->first_in_task_ + in_tile),
                    this->job_.first_per_metre);
  }

  /// The last channel stands in for any beyond it, whose sums are never stored.
  __device__ void stage_weights(Stage& stage) const {
    const int node = this->lane_;
    static_assert(JonesDelay::most_nodes <= jones_lanes);
    if (node >= rank()) return;
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel) {
      const int in_tile = std::min(this->column_ * Channels + channel, this->channels_ - 1);
      stage.weights[node][this->column_].of_channels[channel] =
          this->job_.weights[(this->first_in_task_ + in_tile) * rank() + node];
    }
  }

  __device__ void stage_pack(Stage& stage, int pack) const {
    for (int node = this->column_; node < rank(); node += jones_columns) {
      const Values values = this->products_.at(pack, node);
#pragma unroll
      for (int parameter = 0; parameter < Parameters; ++parameter)
        stage.products[node][parameter][this->lane_] = values[parameter];
    }
    if (this->column_ != jones_columns - 1) return;  // It has the fewest nodes.
    const double path = this->products_.path(pack);
    stage.seeds[this->lane_] = {path, phase_of(fraction_of_product(path, per_metre(0))),
                                phase_of(fraction_of_product(path, this->job_.step))};
  }

  /// The hot loop.
  __device__ void add_pack(const Stage& stage) {
    std::array<Values, Channels> values = {};
    for (int node = 0; node < rank(); ++node) {
      const Weights weights = stage.weights[node][this->column_];
#pragma unroll
      for (int parameter = 0; parameter < Parameters; ++parameter) {
        const Complex<Real> product = stage.products[node][parameter][this->lane_];
#pragma unroll
        for (int channel = 0; channel < Channels; ++channel) {
          Complex<Real>& value = values[channel][parameter];
          value = {std::fma(weights.of_channels[channel], product.real, value.real),
                   std::fma(weights.of_channels[channel], product.imag, value.imag)};
        }
      }
    }
    const Seed seed = stage.seeds[this->lane_];
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel) {
      const int in_tile = this->column_ * Channels + channel;
      if constexpr (std::is_same_v<Real, float>) {
        this->add(channel, values[channel], fine_phasor(seed.first + seed.step * in_tile));
      } else {
        this->add(channel, values[channel], phasor_on<Real>(seed.path, per_metre(in_tile)));
      }
    }
  }
};

/// Some of a batch's packs.
template <typename Real>
struct JonesPass {
  JonesJob<Real> job;
  int first_pack = 0;
  int packs = 0;
};

/// blockIdx is the row, the tile and the part of the packs.
template <typename Thread, typename Real>
__global__ void __launch_bounds__(jones_threads, resident_jones_tiles<Real>)
    sum_jones_tiles(const JonesPass<Real> pass) {
  const Chunk& chunk = pass.job.chunk;
  const Baseline row = chunk.baselines[blockIdx.x];
  if (!chunk.wants(static_cast<int>(blockIdx.x), row)) return;
  const auto start = [&](unsigned part) {
    return pass.first_pack +
           start_of_part(static_cast<int>(part), static_cast<int>(gridDim.z), pass.packs);
  };
  Thread thread(pass.job, row);
  thread.sum_packs(start(blockIdx.z), start(blockIdx.z + 1));
  thread.write_totals();
}

template <typename Thread, typename Real>
void enqueue_jones_passes(const JonesJob<Real>& job, const Stream& stream) {
  // Keeps a launch short enough for a slow GPU that also drives a display.
  constexpr int longest_pass = std::is_same_v<Real, float> ? 256 : 16;

  const Chunk& chunk = job.chunk;
  const auto packs = static_cast<int>(job.batch.packs);
  LaunchShape tiles = {dim3(chunk.rows, blocks_for(chunk.channels, Thread::tile)), jones_threads,
                       sizeof(typename Thread::Stage)};
  const int parts = parts_to_fill(chunk, tiles.blocks.x * tiles.blocks.y,
                                  resident_jones_tiles<Real>, packs * jones_lanes);
  for (JonesPass<Real> pass = {job}; pass.first_pack < packs; pass.first_pack += pass.packs) {
    pass.packs = std::min(longest_pass * parts, packs - pass.first_pack);
    tiles.blocks.z = std::min(parts, pass.packs);
    launch("the launch of sum_jones_tiles", sum_jones_tiles<Thread, Real>, tiles, pass, stream);
    enqueue_adding_parts(chunk, static_cast<int>(tiles.blocks.z), stream);
    pass.job.chunk.adds = true;
  }
}

template <int Parameters, typename Real>
void choose_jones_thread(const JonesJob<Real>& job, const Stream& stream) {
  if (job.weights == nullptr)
    return enqueue_jones_passes<ChannelThread<Real, Parameters>>(job, stream);
  enqueue_jones_passes<InterpolatingThread<Real, Parameters>>(job, stream);
}

}  // namespace

template <typename Real>
void enqueue_jones(const JonesJob<Real>& job, const Stream& stream) {
  if (job.batch.kind == JonesKind::scalar) return choose_jones_thread<1>(job, stream);
  choose_jones_thread<max_planes>(job, stream);
}

template void enqueue_jones(const JonesJob<float>&, const Stream&);
template void enqueue_jones(const JonesJob<double>&, const Stream&);

}  // namespace skymodel::cuda
