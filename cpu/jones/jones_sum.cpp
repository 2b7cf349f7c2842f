#include "cpu/jones/jones_sum.hpp"

#include <algorithm>
#include <optional>

#include <omp.h>

#include "core/base/arithmetic.hpp"
#include "cpu/correlations.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
class OwnedAxis {
 public:
  OwnedAxis(const JonesDelay& delay, std::size_t channels)
      : taps_(delay.kernel.coefficients().begin(), delay.kernel.coefficients().end()) {
    for (std::size_t cell = 0; cell < delay.cells; ++cell) {
      const double angle = 2 * pi * static_cast<double>(cell) / static_cast<double>(delay.cells);
      twiddles_.push_back(static_cast<Real>(std::cos(angle)));
      twiddles_.push_back(static_cast<Real>(std::sin(angle)));
    }
    const std::size_t rank = delay.weights.size() / channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double offset = static_cast<double>(channel) - static_cast<double>(delay.carrier);
      const double correction = delay.kernel.correction(offset / static_cast<double>(delay.cells));
      for (const double weight : std::span(delay.weights).subspan(channel * rank, rank))
        weights_.push_back(static_cast<Real>(weight * correction));
      std::uint32_t& reversed = points_.emplace_back();
      for (std::size_t bit = 1; bit < delay.cells; bit *= 2)
        reversed = 2 * reversed + ((delay.point_of(channel) & bit) != 0 ? 1 : 0);
    }
    view = {delay.cells,
            channels,
            delay.carrier_per_metre,
            delay.step,
            delay.kernel.width(),
            delay.kernel.terms(),
            taps_.data(),
            twiddles_.data(),
            points_.data(),
            weights_.data()};
  }

  JonesAxis<Real> view;

 private:
  std::vector<Real> taps_;
  std::vector<Real> weights_;
  std::vector<Real> twiddles_;
  std::vector<std::uint32_t> points_;
};

template <typename Real>
class OwnedScratch {
 public:
  OwnedScratch(const JonesBatch<Real>& batch, const JonesTask& task) {
    const std::size_t rank = batch.rank;
    const std::size_t planes = task.planes.count;
    const std::size_t layers = round_up(2 * planes * rank, pack_size);
    fluxes_.make_room_for(max_planes * rank * pack_size);
    layers_.make_room_for(layers * pack_size);
    if (task.delay != nullptr)
      grid_.make_room_for(layers * (task.delay->cells + task.delay->kernel.width()));
    if (task.shape) shapes_.make_room_for(batch.packs * rank * 2 * pack_size);
    sums_.make_room_for(2 * planes * shape_of(task.block)[1]);
    view = {task.planes.count, {-1, -1, -1, -1}, fluxes_.data(), layers_.data(),
            grid_.data(),      shapes_.data(),   sums_.data()};
    for (int plane = 0; plane < task.planes.count; ++plane)
      view.plane_of.at(static_cast<std::size_t>(task.planes.stokes[plane])) = plane;
  }

  void fill_shapes(const JonesBatch<Real>& batch, const JonesTask& task, const Baseline& row) {
    for (std::size_t source = 0; source < batch.packs * pack_size; ++source) {
      Real* to = &shapes_[source / pack_size * batch.rank * 2 * pack_size + source % pack_size];
      for (int node = 0; node < batch.rank; ++node, to += 2 * pack_size) {
        const std::complex<double> factor = task.shape(row, source, batch.nodes[node]);
        to[0] = static_cast<Real>(factor.real());
        to[pack_size] = static_cast<Real>(factor.imag());
      }
    }
  }

  JonesScratch<Real> view;

 private:
  AlignedArray<Real> fluxes_, layers_, grid_, shapes_, sums_;
};

class CpuJonesSum : public JonesSum {
 public:
  explicit CpuJonesSum(const Cores& cores) : cores_(cores) {}

  void add(const AnyJonesBatch& batch, const JonesTask& task) const override {
    std::visit([&](const auto& own) { add_batch(own, task); }, batch);
  }

  std::string device() const override { return "cpu"; }
  std::size_t preferred_bytes() const override { return 4 << 20; }

 private:
  template <typename Real>
  void add_batch(const JonesBatch<Real>& batch, const JonesTask& task) const {
    const JonesKernels<Real>& kernels = *cores_.isa.kernels<Real>().jones;
    const std::size_t channels = shape_of(task.block)[1];
    const CorrelationStage stage(task.planes);
    std::optional<OwnedAxis<Real>> axis;
    if (task.delay != nullptr) axis.emplace(*task.delay, channels);

    // Allocated here, because an exception may not leave the parallel region.
    constexpr std::size_t rows_together = 4;
    const std::size_t threads =
        std::min<std::size_t>(cores_.threads, divide_up(task.rows.size(), rows_together));
    std::vector<OwnedScratch<Real>> scratches;
    scratches.reserve(threads);
    while (scratches.size() < threads) scratches.emplace_back(batch, task);

#pragma omp parallel for schedule(dynamic, rows_together) num_threads(static_cast <int>(threads))
    for (const JonesRow& row : task.rows) {
      OwnedScratch<Real>& scratch = scratches[omp_get_thread_num()];
      if (task.shape) scratch.fill_shapes(batch, task, row.baseline);
      axis ? kernels.delay(batch, row, axis->view, scratch.view)
           : kernels.direct(batch, row, scratch.view);
      Real* const sums = scratch.view.sums;
      if (row.first == row.second && row.baseline.zero()) {
        for (std::size_t at = 0; at < channels * task.planes.count; ++at) sums[2 * at + 1] = 0;
      }
      store_correlations<Real>(stage, {row.place, row.baseline, {0, channels}, sums, 2 * channels},
                               task.block, Operation::add);
    }
  }

  Cores cores_;
};

}  // namespace

std::shared_ptr<const JonesSum> make_jones_sum(const Cores& cores) {
  return std::make_shared<CpuJonesSum>(cores);
}

}  // namespace skymodel::cpu
