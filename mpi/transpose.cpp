#include <array>

#include <fftw3-mpi.h>

#include "core/base/fail.hpp"
#include "cpu/grid/uvw_grid.hpp"
#include "mpi/ranks.hpp"

namespace skymodel::mpi {
namespace {

/// FFTW-MPI's transpositions, planned once and made in place. They leave out the local
/// transposition on the side of the rows, since the FFTs there read and write [column][row] anyway.
class FftwMatrix : public DistributedMatrix {
 public:
  FftwMatrix(MPI_Comm comm, std::ptrdiff_t rows, std::ptrdiff_t columns,
             std::ptrdiff_t doubles_in_each) {
    constexpr auto equal_runs = FFTW_MPI_DEFAULT_BLOCK;
    const std::array shape = {rows, columns};
    std::array<std::ptrdiff_t, 4> own = {};
    const std::ptrdiff_t doubles = fftw_mpi_local_size_many_transposed(
        2, shape.data(), doubles_in_each, equal_runs, equal_runs, comm, own.data(), &own[1],
        &own[2], &own[3]);
    numbers_ = cpu::zeroed_pages(doubles * sizeof(double));

    auto* const numbers = static_cast<double*>(numbers_.get());
    const auto plan = [&](std::ptrdiff_t from, std::ptrdiff_t to, unsigned layout) {
      return fftw_mpi_plan_many_transpose(from, to, doubles_in_each, equal_runs, equal_runs,
                                          numbers, numbers, comm, FFTW_ESTIMATE | layout);
    };
    to_columns_.reset(plan(rows, columns, FFTW_MPI_TRANSPOSED_IN));
    to_rows_.reset(plan(columns, rows, FFTW_MPI_TRANSPOSED_OUT));
    if (!to_columns_ || !to_rows_) {
      fail(ErrorKind::system, "FFTW-MPI has no way to transpose {} x {} values", rows, columns);
    }
  }

  void* data() override { return numbers_.get(); }
  void to_columns() override { fftw_execute(to_columns_.get()); }
  void to_rows() override { fftw_execute(to_rows_.get()); }

 private:
  using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

  std::shared_ptr<void> numbers_;
  Plan to_columns_ = {nullptr, fftw_destroy_plan};
  Plan to_rows_ = {nullptr, fftw_destroy_plan};
};

}  // namespace

Decomposition decomposition_of(const Communicator& comm) {
  return {
      comm.rank(), comm.size(), [&comm](std::size_t rows, std::size_t columns, std::size_t bytes) {
        return std::make_unique<FftwMatrix>(comm.handle(), rows, columns, bytes / sizeof(double));
      }};
}

}  // namespace skymodel::mpi
