#include <array>

#include <fftw3-mpi.h>

#include "core/base/fail.hpp"
#include "cpu/grid/uvw_grid.hpp"
#include "mpi/ranks.hpp"

namespace skymodel::mpi {
namespace {

/// FFTW-MPI's transpositions, planned once and made in place. They leave out the local
/// transposition on the side of the rows, since the FFTs there read and write [column][row] anyway.
DistributedMatrix fftw_matrix(MPI_Comm comm, std::ptrdiff_t rows, std::ptrdiff_t columns,
                              std::size_t bytes_in_each) {
  constexpr auto equal_runs = FFTW_MPI_DEFAULT_BLOCK;
  const auto doubles_in_each = static_cast<std::ptrdiff_t>(bytes_in_each / sizeof(double));
  const std::array shape = {rows, columns};
  std::array<std::ptrdiff_t, 4> own = {};
  const std::ptrdiff_t doubles =
      fftw_mpi_local_size_many_transposed(2, shape.data(), doubles_in_each, equal_runs, equal_runs,
                                          comm, own.data(), &own[1], &own[2], &own[3]);
  const std::shared_ptr<void> cells = cpu::zeroed_pages(doubles * sizeof(double));

  auto* const numbers = static_cast<double*>(cells.get());
  const auto transposition = [&](std::ptrdiff_t from, std::ptrdiff_t to, unsigned layout) {
    const std::shared_ptr<fftw_plan_s> plan(
        fftw_mpi_plan_many_transpose(from, to, doubles_in_each, equal_runs, equal_runs, numbers,
                                     numbers, comm, FFTW_ESTIMATE | layout),
        fftw_destroy_plan);
    if (plan) return [plan] { fftw_execute(plan.get()); };
    fail(ErrorKind::system, "FFTW-MPI has no way to transpose {} x {} values", rows, columns);
  };
  return {cells, transposition(rows, columns, FFTW_MPI_TRANSPOSED_IN),
          transposition(columns, rows, FFTW_MPI_TRANSPOSED_OUT)};
}

}  // namespace

Decomposition decomposition_of(const Communicator& comm) {
  return {comm.rank(), comm.size(), std::bind_front(fftw_matrix, comm.handle())};
}

}  // namespace skymodel::mpi
