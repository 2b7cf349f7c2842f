// A batch goes to every GPU, as many packs at a time as their buffers hold. The streams then share
// out the rows, as they do for any other method.

#include "cuda/jones/jones_sum.hpp"

#include <algorithm>
#include <map>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "core/methods/blocks.hpp"
#include "cuda/cuda.hpp"
#include "cuda/jones/kernel.hpp"
#include "cuda/streams/streamed_engine.hpp"

namespace skymodel::cuda {
namespace {

using AnyJonesJob = std::variant<JonesJob<float>, JonesJob<double>>;

/// Sums whatever was last uploaded.
class UploadedPacks : public ChunkSum {
 public:
  explicit UploadedPacks(const AnyJonesJob& job) : job_(job) {}

  bool antennas_differ() const override { return true; }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    std::visit(
        [&](auto job) {
          job.chunk = chunk;
          enqueue_jones(job, stream);
        },
        job_);
  }

 private:
  const AnyJonesJob& job_;
};

/// A batch and its task, on the host.
template <typename Real>
class HostTables {
 public:
  HostTables(const JonesBatch<Real>& batch, const JonesTask& task)
      : batch_(batch),
        task_(task),
        fluxes_(pack_size * batch.rank * flux_numbers(batch.kind)),
        matrices_(pack_size * batch.rank * jones_numbers(batch.kind)),
        baselines_(shape_of(task.block)[0], Baseline{.u = NAN}) {
    if (task.delay != nullptr)
      weights_.assign(task.delay->weights.begin(), task.delay->weights.end());
    for (const auto& [baseline, place, first, second] : task.rows) {
      baselines_[place] = baseline;
      const std::size_t highest = std::max(baseline.antenna1, baseline.antenna2);
      places_.resize(std::max(places_.size(), highest + 1));
      places_[baseline.antenna1] = first;
      places_[baseline.antenna2] = second;
    }
  }

  /// The rows that are not the task's have no usable baseline, so the streams leave them alone.
  VisibilityBlock block() const { return with_baselines({.data = task_.block.data}, baselines_); }

  /// Of an upload of so many packs.
  std::size_t bytes(std::size_t packs) const {
    const std::size_t vectors = batch_.ellipses != nullptr ? 3 : 1;
    return batch_.rank * sizeof(Channel) + std::span(places_).size_bytes() +
           std::span(weights_).size_bytes() +
           packs * (vectors * vectors_ * sizeof(double) +
                    (fluxes_ + batch_.antennas * matrices_) * sizeof(Real));
  }

  JonesJob<Real> upload(IndexRange packs, const TableBuffer& buffer) const {
    TableBuffer::Upload upload(buffer);
    const auto add_packs = [&](const auto* table, std::size_t each) {
      return table != nullptr ? upload.add(table + packs.first * each, packs.count * each) : table;
    };
    JonesJob<Real> job = {batch_, task_.planes.stokes, upload.add(places_.data(), places_.size())};
    JonesBatch<Real>& batch = job.batch;
    batch.packs = packs.count;
    batch.nodes = upload.add(batch_.nodes, batch_.rank);
    batch.directions = add_packs(batch_.directions, vectors_);
    batch.ellipses = add_packs(batch_.ellipses, 2 * vectors_);
    batch.fluxes = add_packs(batch_.fluxes, fluxes_);
    batch.antenna_stride = packs.count * matrices_;
    batch.jones = upload.add(batch_.jones + packs.first * matrices_, batch.antenna_stride,
                             batch_.antennas, batch_.antenna_stride);
    if (const JonesDelay* const delay = task_.delay) {
      job.weights = upload.add(weights_.data(), weights_.size());
      job.step = delay->step;
      job.first_per_metre =
          delay->carrier_per_metre - static_cast<double>(delay->carrier) * delay->step;
    }
    upload.finish();
    return job;
  }

 private:
  const JonesBatch<Real>& batch_;
  const JonesTask& task_;
  // The numbers in a pack.
  static constexpr std::size_t vectors_ = 3 * pack_size;
  std::size_t fluxes_;
  std::size_t matrices_;  ///< Of one antenna.

  std::vector<Baseline> baselines_;
  std::vector<std::uint32_t> places_;
  std::vector<Real> weights_;
};

class GpuJonesSum : public JonesSum {
 public:
  GpuJonesSum(const Observation& observation, const std::vector<int>& gpus,
              const StreamOptions& options)
      : for_scalars_(planes_of(JonesKind::scalar, observation), 0, gpus, planner(), options),
        for_matrices_(planes_of(JonesKind::matrix, observation), 0, gpus, planner(), options) {
    for (auto& [number, gpu] : gpus_) {
      gpu.buffer = &SharedGpu::of(number)->table_buffer(options);
      capacity_ = std::min(capacity_, gpu.buffer->capacity());
    }
  }

  void add(const AnyJonesBatch& batch, const JonesTask& task) const override {
    std::visit([&](const auto& own) { add_batch(own, task); }, batch);
  }

  std::string device() const override { return for_scalars_.device(); }
  /// The rest is for the smaller tables.
  std::size_t preferred_bytes() const override { return capacity_ / 8 * 7; }

 private:
  struct Gpu {
    TableBuffer* buffer = nullptr;  ///< The engines keep it alive.
    mutable AnyJonesJob job;        ///< Guarded by the buffer's turn.
  };

  StreamedEngine::Planner planner() {
    return [this](int gpu) { return std::make_unique<UploadedPacks>(gpus_[gpu].job); };
  }

  template <typename Real>
  void add_batch(const JonesBatch<Real>& batch, const JonesTask& task) const {
    const HostTables<Real> tables(batch, task);
    if (tables.bytes(1) > capacity_) {
      fail(ErrorKind::device,
           "{}: the Jones terms of {} antennas need {} bytes at once, and have {}; free some of "
           "its memory, or use the device \"cpu\"",
           device(), batch.antennas, tables.bytes(1), capacity_);
    }
    const std::size_t most = (capacity_ - tables.bytes(0)) / (tables.bytes(1) - tables.bytes(0));
    const std::size_t together = divide_up(batch.packs, divide_up(batch.packs, most));
    const StreamedEngine& engine = batch.kind == JonesKind::scalar ? for_scalars_ : for_matrices_;

    std::vector<std::unique_lock<std::mutex>> turns;  // In ascending order, so none can deadlock.
    turns.reserve(gpus_.size());
    for (const auto& [number, gpu] : gpus_) turns.emplace_back(gpu.buffer->turn);
    for (std::size_t first = 0; first < batch.packs && task.progress.advance(0);
         first += together) {
      for (const auto& [number, gpu] : gpus_)
        gpu.job = tables.upload({first, std::min(together, batch.packs - first)}, *gpu.buffer);
      engine.apply(tables.block(), Operation::add, task.progress);
    }
  }

  std::map<int, Gpu> gpus_;
  std::size_t capacity_ = SIZE_MAX;  ///< Of the smallest buffer.
  // They count no terms, since the caller does.
  StreamedEngine for_scalars_;
  StreamedEngine for_matrices_;
};

}  // namespace

std::shared_ptr<const JonesSum> make_jones_sum(const Observation& observation,
                                               const std::vector<int>& gpus,
                                               const StreamOptions& options) {
  return std::make_shared<GpuJonesSum>(observation, gpus, options);
}

std::shared_ptr<const JonesSum> make_jones_sum(const Observation& observation,
                                               const std::vector<int>& gpus) {
  return make_jones_sum(observation, gpus, {});
}

}  // namespace skymodel::cuda
