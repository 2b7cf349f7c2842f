#pragma once

#include <complex>
#include <span>
#include <vector>

namespace skymodel::solver {

using Unknowns = std::vector<std::complex<double>>;

/// Solves small Hermitian systems that may be singular, by damping them very slightly. Eigen's
/// headers are slow to compile, and stop here.
class Cholesky {
 public:
  /// Reads the lower triangle of a matrix that has `stride` elements from one row to the next.
  void factor(const std::complex<double>* matrix, std::size_t order, std::size_t stride);

  /// Whether some unknowns can stand in for another. One whose row is zero does not count.
  bool is_singular() const { return singular_; }

  /// Replaces a right-hand side with the solution, or with zeros if there are no factors.
  void solve(std::span<std::complex<double>> vector) const;

 private:
  std::vector<std::complex<double>> lower_;
  bool factored_ = false;
  bool singular_ = false;
};

}  // namespace skymodel::solver
