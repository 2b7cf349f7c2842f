#include <algorithm>
#include <span>

#include "cuda/direct/kernel.hpp"
#include "cuda/direct/spacings.hpp"
#include "cuda/methods.hpp"
#include "cuda/terms/layer_tables.hpp"

namespace skymodel::cuda {
namespace {

/// Sets each cosine's unit, and gives the directions in those.
std::vector<FixedCosines> fixed_directions(const Sources& sources, std::array<double, 3>& units) {
  constexpr std::array cosines = {&Cosines::l, &Cosines::m, &Cosines::n_minus_1};
  for (std::size_t axis = 0; axis < units.size(); ++axis) {
    double largest = 1e-100;
    for (const Source& source : sources.sources)
      largest = std::max(largest, std::abs(source.direction.*cosines[axis]));
    units[axis] = std::ldexp(1, std::ilogb(largest) + 1 - FixedCosines::bits);
  }
  std::vector<FixedCosines> directions;
  directions.reserve(sources.sources.size());
  for (const Source& source : sources.sources) {
    const auto fixed = [&](std::size_t axis) -> std::uint64_t {
      return FixedCosines::zero + std::llrint(source.direction.*cosines[axis] / units[axis]);
    };
    directions.push_back({fixed(0), fixed(1), fixed(2)});
  }
  return directions;
}

/// As far as the last Gaussian.
std::vector<FloatEllipse> float_ellipses(const Sources& sources) {
  std::vector<FloatEllipse> ellipses;
  for (const Batch& batch : sources.batches) {
    if (batch.taper != Taper::gaussian) continue;
    const auto scaled = [root = std::sqrt(batch.gain)](const std::array<double, 3>& axis) {
      return FloatPairs::of({root * axis[0], root * axis[1], root * axis[2]});
    };
    ellipses.resize(batch.first);
    for (const Source& source : std::span(sources.sources).subspan(batch.first, batch.count))
      ellipses.push_back({scaled(source.ellipse.major), scaled(source.ellipse.minor)});
  }
  return ellipses;
}

class Direct : public ChunkSum {
 public:
  Direct(const Sources& sources, bool in_float, int gpu)
      : in_float_(in_float),
        speed_(speed_of(gpu)),
        host_channels_(sources.channels),
        job_{{}, sources.planes.stokes, sources.earth} {
    const Batch* on_gpu = nullptr;
    tables_.add(on_gpu, sources.batches);
    tables_.add(job_.channels, sources.channels);
    tables_.add(job_.sources, sources.sources);
    tables_.add(job_.brightness, sources.brightness);
    tables_.add(job_.terms, sources.terms);
    tables_.add(job_.shapelets, sources.shapelets);
    if (in_float) {
      tables_.add(job_.fixed_directions, fixed_directions(sources, job_.cosine_units));
      tables_.add(job_.float_ellipses, float_ellipses(sources));
    }
    tables_.upload(gpu);
    for (const Batch& batch : sources.batches) {
      if (runs_.empty() || runs_.back().taper != batch.taper || runs_.back().flat != batch.flat) {
        runs_.push_back({.batches = on_gpu, .taper = batch.taper, .flat = batch.flat});
      }
      ++runs_.back().count;
      ++on_gpu;
    }
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    const auto channels = std::span(host_channels_).subspan(chunk.first_channel, chunk.channels);
    if (!in_float_) return enqueue_runs(chunk, Arithmetic::all_double, stream);
    for (const auto& [range, stepped] : spacings_of(channels, speed_)) {
      enqueue_runs(chunk.with_channels({chunk.first_channel + range.first, range.count}),
                   stepped ? Arithmetic::float_stepped : Arithmetic::float_any_spacing, stream);
    }
  }

 private:
  void enqueue_runs(const Chunk& chunk, Arithmetic arithmetic, const Stream& stream) const {
    DirectJob job = job_;
    job.chunk = chunk;
    job.channels += chunk.first_channel;
    for (const BatchRun& run : runs_) {
      job.run = run;
      enqueue_direct(job, arithmetic, stream);
      job.chunk.adds = true;
    }
  }

  bool in_float_;
  Speed speed_;
  std::vector<Channel> host_channels_;
  Tables tables_;
  DirectJob job_;  ///< What every chunk's has in common.
  std::vector<BatchRun> runs_;
};

}  // namespace

std::unique_ptr<ChunkSum> plan_direct(const Sources& sources, double accuracy, int gpu) {
  return std::make_unique<Direct>(sources, direct_in_float(sources, accuracy), gpu);
}

}  // namespace skymodel::cuda
