#pragma once

#include "core/methods/grid/imaging.hpp"
#include "cpu/grid/pair_transform.hpp"

namespace skymodel::cpu {

/// The transpose of the grid method, in double. Threads own stripes of the grid and rows of the
/// image, so the result does not depend on their number. A slab needs
/// every row that crosses it, and gives its own rows of the image.
class Adjoint {
 public:
  /// Starts the first sweep. What `job` refers to must outlive this.
  Adjoint(const AdjointJob& job, const Cores& cores, const Decomposition& slabs = {});

  void add(const WeightedRows& rows, Progress& progress);

  /// Adds the sweep to the pixels. True if another has started, which needs the same rows again.
  bool finish_sweep(Progress& progress);

 private:
  void add_to_grid(const Baseline& row, std::span<const double> per_metre,
                   const std::complex<double>* values) const;
  void gather(const WPlanePair<double>& pair);

  AdjointJob job_;
  Cores cores_;
  UvwGrid<double> grid_;
  PixelFactors factors_;
  PairTransform<double> transform_;
  std::size_t first_pair_ = 0;
  std::vector<WPlanePair<double>> pairs_;
};

}  // namespace skymodel::cpu
