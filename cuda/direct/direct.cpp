#include <span>

#include "cuda/direct/kernel.hpp"
#include "cuda/methods.hpp"

namespace skymodel::cuda {
namespace {

/// Even to within the rounding of a double, so that stepping costs no accuracy at any baseline.
bool evenly_spaced(std::span<const Channel> channels) {
  const double first = channels.front().per_metre;
  const double last = channels.back().per_metre;
  for (std::size_t index = 1; index + 1 < channels.size(); ++index) {
    const double part = static_cast<double>(index) / static_cast<double>(channels.size() - 1);
    const double actual = channels[index].per_metre;
    if (std::abs(first + part * (last - first) - actual) > 0x1p-50 * actual) return false;
  }
  return true;
}

class Direct : public ChunkSum {
 public:
  Direct(const Sources& sources, bool in_float, int gpu)
      : in_float_(in_float), host_channels_(sources.channels) {
    const auto upload = [&]<typename T>(const std::vector<T>& values) {
      return buffers_.emplace_back(Buffer::upload(gpu, values)).template data<T>();
    };
    job_ = {.chunk = {},
            .channels = upload(sources.channels),
            .sources = upload(sources.sources),
            .brightness = upload(sources.brightness),
            .terms = upload(sources.terms),
            .stokes = sources.planes.stokes,
            .earth = sources.earth};
    const Batch* on_gpu = upload(sources.batches);
    for (const Batch& batch : sources.batches) {
      if (runs_.empty() || runs_.back().taper != batch.taper || runs_.back().flat != batch.flat) {
        runs_.push_back({.batches = on_gpu, .taper = batch.taper, .flat = batch.flat});
      }
      ++runs_.back().count;
      ++on_gpu;
    }
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    DirectJob job = job_;
    job.chunk = chunk;
    job.channels += chunk.first_channel;
    const Arithmetic arithmetic = arithmetic_for(chunk);
    for (const BatchRun& run : runs_) {
      job.run = run;
      enqueue_direct(job, arithmetic, stream);
      job.chunk.adds = true;
    }
  }

 private:
  Arithmetic arithmetic_for(const Chunk& chunk) const {
    if (!in_float_) return Arithmetic::all_double;
    const auto channels = std::span(host_channels_).subspan(chunk.first_channel, chunk.channels);
    for (std::size_t first = 0; first < channels.size(); first += channel_granule) {
      const std::size_t count = std::min<std::size_t>(channel_granule, channels.size() - first);
      if (!evenly_spaced(channels.subspan(first, count))) return Arithmetic::float_any_spacing;
    }
    return Arithmetic::float_stepped;
  }

  bool in_float_;
  std::vector<Channel> host_channels_;
  std::vector<Buffer> buffers_;
  DirectJob job_;  ///< What every chunk's has in common.
  std::vector<BatchRun> runs_;
};

}  // namespace

std::unique_ptr<ChunkSum> plan_direct(const Sources& sources, double accuracy, int gpu) {
  return std::make_unique<Direct>(sources, direct_in_float(sources, accuracy), gpu);
}

}  // namespace skymodel::cuda
