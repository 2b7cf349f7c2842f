#pragma once

#include "core/imaging.hpp"
#include "cpu/pair_transform.hpp"

namespace skymodel::cpu {

/// The transpose of the grid method, in double. Threads own stripes of the lattice and rows of the
/// image, so the result does not depend on their number. A member of a team holds a slab: it needs
/// every row that crosses that, and gives its own rows of the image.
class Adjoint {
 public:
  /// Starts the first sweep. What `job` refers to must outlive this.
  Adjoint(const AdjointJob& job, const Cores& cores, Team& team = alone());

  void add(const WeightedRows& rows, Progress& progress);

  /// Adds the sweep to the pixels. True if another has started, which needs the same rows again.
  bool finish_sweep(Progress& progress);

 private:
  void regrid(const Baseline& row, std::span<const double> per_metre,
              const std::complex<double>* values) const;
  void gather(const PlanePair<double>& pair);

  AdjointJob job_;
  Cores cores_;
  Lattice<double> lattice_;
  PixelFactors factors_;
  PairTransform<double> transform_;
  std::size_t first_pair_ = 0;
  std::vector<PlanePair<double>> pairs_;
};

}  // namespace skymodel::cpu
