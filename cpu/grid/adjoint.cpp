#include "cpu/grid/adjoint.hpp"

#include <algorithm>

#include <omp.h>

#include "core/base/arithmetic.hpp"

namespace skymodel::cpu {

Adjoint::Adjoint(const AdjointJob& job, const Cores& cores, const Decomposition& slabs)
    : job_(job),
      cores_(cores),
      grid_(job.design, 1, job.room, slabs.slab_of(job.design)),
      factors_(job.geometry, job.frame, job.design, cores.isa),
      transform_(grid_, 3 * factors_.row_size(), cores, slabs),
      pairs_(grid_.hold(0)) {}

void Adjoint::add(const WeightedRows& rows, Progress& progress) {
  const std::size_t channels = shape_of(rows.block)[1];
  if (channels == 0) return;
  const std::size_t stride = round_up(channels, pack_size);
  std::vector<double> per_metre(stride);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    per_metre[channel] = job_.channels[rows.block.first_channel + channel].per_metre;
  }
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < shape_of(rows.block)[0]; ++index) {
    const Baseline row = baseline_of(rows.block, index);
    if (row.usable() && job_.design.reach.admit(row)) order.push_back(index);
  }
  grid_.sort(rows.block, order);
  const std::size_t left_out = shape_of(rows.block)[0] - order.size();
  if (!progress.advance(left_out * channels * job_.terms_a_sample())) return;
  const std::size_t batch = std::min(order.size(), divide_up(1 << 16, stride));
  std::vector<std::complex<double>> values(batch * stride);

  for (std::size_t first = 0; first < order.size(); first += batch) {
    const std::size_t count = std::min(batch, order.size() - first);
#pragma omp parallel num_threads(cores_.threads)
    {
#pragma omp for
      for (std::size_t index = 0; index < count; ++index) {
        rows.weigh(order[first + index], &values[index * stride]);
      }
      for (std::size_t index = 0; index < count; ++index) {
        add_to_grid(baseline_of(rows.block, order[first + index]), {per_metre.data(), channels},
                    &values[index * stride]);
      }
    }
    if (!progress.advance(count * channels * job_.terms_a_sample())) return;
  }
}

/// Every thread calls this, and adds to its own stripes.
void Adjoint::add_to_grid(const Baseline& row, std::span<const double> per_metre,
                          const std::complex<double>* values) const {
  const GridReach& reach = job_.design.reach;
  const Stripes stripes = {static_cast<std::size_t>(omp_get_thread_num()),
                           static_cast<std::size_t>(omp_get_num_threads())};
  reach.visit_lines(row, 0, [&](GridLine line) {
    line.path += reach.box.centre_path(row);
    grid_.visit_walks(line, per_metre, [&](const GridWalk<double>& walk) {
      cores_.isa.table->add_to_grid(walk, reinterpret_cast<const double*>(values), stripes);
    });
  });
}

void Adjoint::gather(const WPlanePair<double>& pair) {
  transform_.gather(pair, [&](std::size_t row, const std::complex<double>* cells, double* scratch) {
    const PixelSpan* const span = factors_.span_of(row);
    if (span == nullptr) return;
    std::fill_n(scratch, factors_.row_size(), 1);
    const double* factor = scratch + factors_.row_size();
    factors_.apply(*span, pair.w, scratch, scratch + factors_.row_size());
    for (std::size_t x = span->first; x <= span->last; ++x, factor += 2) {
      const std::complex<double> cell = cells[factors_.cell_of(x)];
      job_.pixels(span->y - job_.first_y, x) += factor[0] * cell.real() - factor[1] * cell.imag();
    }
  });
}

bool Adjoint::finish_sweep(Progress& progress) {
  for (const WPlanePair<double>& pair : pairs_) {
    if (!progress.advance(0)) return false;
    gather(pair);
  }
  first_pair_ += job_.room;
  if (first_pair_ >= grid_.pairs()) return false;
  pairs_ = grid_.hold(first_pair_);
  grid_.set_to_zero();
  return true;
}

}  // namespace skymodel::cpu
