#include "cpu/adjoint.hpp"

#include <algorithm>

#include <omp.h>

#include "core/arithmetic.hpp"
#include "cpu/pair_transform.hpp"

namespace skymodel::cpu {
namespace {

/// Adds a block to the pairs that the lattice holds.
void regrid_block(const AdjointJob& job, const WeightedRows& rows, const Lattice<double>& lattice,
                  std::size_t terms_a_sample, const Cores& cores, Progress& progress) {
  const std::size_t channels = shape_of(rows.block)[1];
  const std::size_t stride = round_up(channels, bundle_size);
  std::vector<double> per_metre(stride);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    per_metre[channel] = job.channels[rows.block.first_channel + channel].per_metre;
  }
  const GridReach& reach = job.design.reach;
  const std::vector<std::size_t> order = lattice.order_of(rows.block);
  const std::size_t batch = std::min(order.size(), divide_up(1 << 16, stride));
  std::vector<std::complex<double>> values(batch * stride);

  for (std::size_t first = 0; first < order.size(); first += batch) {
    const std::size_t count = std::min(batch, order.size() - first);
#pragma omp parallel num_threads(cores.threads)
    {
#pragma omp for
      for (std::size_t index = 0; index < count; ++index) {
        rows.read(order[first + index], &values[index * stride]);
      }
      const Stripes stripes = {static_cast<std::size_t>(omp_get_thread_num()),
                               static_cast<std::size_t>(omp_get_num_threads())};
      for (std::size_t index = 0; index < count; ++index) {
        const Baseline row = baseline_of(rows.block, order[first + index]);
        if (!row.usable() || !reach.admit(row)) continue;
        reach.visit_lines(row, 0, [&](GridLine line) {
          line.path += reach.box.centre_path(row);
          cores.isa.table->regrid(lattice.walk(0, line, per_metre.data(), channels),
                                  reinterpret_cast<const double*>(&values[index * stride]),
                                  stripes);
        });
      }
    }
    if (!progress.advance(count * channels * terms_a_sample)) return;
  }
}

}  // namespace

void add_adjoint(const AdjointJob& job, const Cores& cores, Progress& progress) {
  Lattice<double> lattice(job.design, 1, job.room);
  const PixelFactors factors(job.geometry, job.frame, job.design, cores.isa);
  PairTransform<double> transform(job.design, 3 * factors.row_size(), cores);
  const std::size_t terms_a_sample =
      job.geometry.width * job.geometry.height / divide_up(lattice.pairs(), job.room);

  for (std::size_t first = 0; first < lattice.pairs(); first += job.room) {
    const std::vector<PlanePair<double>> pairs = lattice.hold(first);
    for (const PlanePair<double>& pair : pairs) {
      for (double* const plane : {pair.plane, pair.mirror}) {
        if (first > 0 && plane != nullptr) std::fill_n(plane, 2 * job.design.plane_cells(), 0);
      }
    }
    for (const WeightedRows& rows : job.blocks) {
      regrid_block(job, rows, lattice, terms_a_sample, cores, progress);
    }
    for (const PlanePair<double>& pair : pairs) {
      if (!progress.advance(0)) return;
      transform.gather(
          pair, [&](std::size_t row, const std::complex<double>* cells, double* scratch) {
            const LitRow* const lit = factors.lit_row(row);
            if (lit == nullptr) return;
            std::fill_n(scratch, factors.row_size(), 1);
            const double* factor = scratch + factors.row_size();
            factors.apply(*lit, pair.w, scratch, scratch + factors.row_size());
            for (std::size_t x = lit->first; x <= lit->last; ++x, factor += 2) {
              const std::complex<double> cell = cells[factors.cell_of(x)];
              job.pixels(lit->y, x) += factor[0] * cell.real() - factor[1] * cell.imag();
            }
          });
    }
  }
}

}  // namespace skymodel::cpu
