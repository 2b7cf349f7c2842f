#include "cpu/grid/adjoint.hpp"
#include "engine/imaging_plan.hpp"
#include "mpi/collectives.hpp"
#include "mpi/ranks.hpp"
#include "mpi/row_exchange.hpp"

namespace skymodel::mpi {

io::SlabImager::Strip Ranks::image(const ImagingPlan& plan, const GridDesign& design,
                                   std::size_t memory, const RowSource& source, int threads,
                                   Progress& progress) {
  AdjointJob job = plan.job_for(design, SIZE_MAX, {});
  const auto first_row_of = [&](int rank) -> std::size_t {
    if (rank == 0) return 0;
    if (rank == comm_.size()) return job.geometry.height;
    return std::min(job.frame.rows.front().y + Slab(design, rank, comm_.size()).first_row,
                    job.geometry.height);
  };
  const Decomposition slabs = decomposition_of(comm_);
  job.room = std::min(job.room, slabs.slab_of(design).room_in(memory, false));
  job.first_y = first_row_of(comm_.rank());
  const std::array shape = {first_row_of(comm_.rank() + 1) - job.first_y, job.geometry.width};
  std::vector<double> pixels(shape[0] * shape[1]);
  job.pixels = {pixels.data(), shape};

  cpu::Adjoint adjoint(job, {threads}, slabs);
  RowExchange exchange(comm_, design, job.channels);
  try {
    do {
      exchange.deliver(source, [&](const WeightedRows& rows) { adjoint.add(rows, progress); });
    } while (adjoint.finish_sweep(progress));
    progress.rethrow_if_cancelled();
  } catch (...) {
    comm_.abort();  // To free FFTW-MPI's plans is a collective call.
  }
  return {job.first_y, std::move(pixels)};
}

void Ranks::gather_strips(Strip strip, const std::function<void(Strip&)>& take) {
  if (!comm_.is_root()) return send(comm_, 0, strip.first_row, strip.pixels);
  for (int rank = 0; rank < comm_.size(); ++rank) {
    if (rank > 0) receive(comm_, rank, strip.first_row, strip.pixels);
    take(strip);
  }
}

}  // namespace skymodel::mpi
