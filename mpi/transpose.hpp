#pragma once

#include <fftw3-mpi.h>

#include "core/methods/slab.hpp"

namespace skymodel::mpi {

/// FFTW-MPI's transpositions, planned once and made in place. They leave out the local
/// transposition on the side of the rows, since the FFTs there read and write [column][row] anyway.
class FftwMatrix : public DistributedMatrix {
 public:
  FftwMatrix(std::ptrdiff_t rows, std::ptrdiff_t columns, std::ptrdiff_t doubles_in_each);

  void* data() override { return numbers_.get(); }
  void to_columns() override { fftw_execute(to_columns_.get()); }
  void to_rows() override { fftw_execute(to_rows_.get()); }

 private:
  using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

  std::shared_ptr<void> numbers_;
  Plan to_columns_ = {nullptr, fftw_destroy_plan};
  Plan to_rows_ = {nullptr, fftw_destroy_plan};
};

}  // namespace skymodel::mpi
