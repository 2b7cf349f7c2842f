#include "engine/solver/cholesky.hpp"

#include <algorithm>

#include <Eigen/Cholesky>

namespace skymodel::solver {

void Cholesky::factor(const std::complex<double>* matrix, std::size_t order, std::size_t stride) {
  constexpr double damping = 1e-12;
  // Models that differ by less than 3e-5 differ only by their errors.
  constexpr double least_pivot = 1e-9;
  lower_.resize(order * order);
  for (std::size_t row = 0; row < order; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      lower_[column * order + row] = matrix[row * stride + column];
    const double diagonal = matrix[row * (stride + 1)].real();
    lower_[row * (order + 1)] = diagonal > 0 ? diagonal * (1 + damping) : 1;
  }
  const auto size = static_cast<Eigen::Index>(order);
  Eigen::Map<Eigen::MatrixXcd> lower(lower_.data(), size, size);
  factored_ = Eigen::LLT<Eigen::Ref<Eigen::MatrixXcd>>(lower).info() == Eigen::Success;
  singular_ = !factored_;
  for (std::size_t row = 0; row < order; ++row) {
    const double pivot = std::pow(lower_[row * (order + 1)].real(), 2);
    singular_ |= pivot < least_pivot * matrix[row * (stride + 1)].real();
  }
}

void Cholesky::solve(std::span<std::complex<double>> vector) const {
  if (!factored_) {
    std::ranges::fill(vector, 0);
    return;
  }
  const auto size = static_cast<Eigen::Index>(vector.size());
  const Eigen::Map<const Eigen::MatrixXcd> lower(lower_.data(), size, size);
  Eigen::Map<Eigen::VectorXcd> solution(vector.data(), size);
  lower.triangularView<Eigen::Lower>().solveInPlace(solution);
  lower.adjoint().triangularView<Eigen::Upper>().solveInPlace(solution);
}

}  // namespace skymodel::solver
