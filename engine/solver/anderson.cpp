#include "engine/solver/anderson.hpp"

#include <algorithm>

namespace skymodel::solver {
namespace {

/// A sweep conjugates some unknowns, so it is linear only over the real numbers.
double real_overlap(const Unknowns& a, const Unknowns& b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t index = 0; index < a.size(); ++index) {
    sum += a[index].real() * b[index].real() + a[index].imag() * b[index].imag();
  }
  return sum;
}

}  // namespace

void Anderson::forget() {
  last_ = {};
  differences_.clear();
  overlaps_.clear();
}

Unknowns Anderson::next(const Unknowns& before, const Unknowns& after) {
  constexpr std::size_t depth = 20;
  Step step = {after, after};
  for (std::size_t index = 0; index < after.size(); ++index) {
    step.change[index] = scales_[index] * (after[index] - before[index]);
  }
  std::swap(step, last_);
  if (step.result.empty()) return after;

  std::ranges::transform(last_.result, step.result, step.result.begin(), std::minus());
  std::ranges::transform(last_.change, step.change, step.change.begin(), std::minus());
  differences_.push_front(std::move(step));
  overlaps_.emplace_front();
  const std::size_t count = std::min(differences_.size(), depth);
  differences_.resize(count);
  overlaps_.resize(count);

  // The mixture of the differences that best cancels the last change.
  Unknowns matrix(count * count);
  Unknowns shares(count);
  for (std::size_t row = 0; row < count; ++row) {
    overlaps_.front().push_back(
        real_overlap(differences_.front().change, differences_[row].change));
    for (std::size_t column = 0; column <= row; ++column)
      matrix[row * count + column] = overlaps_[column][row - column];
    shares[row] = real_overlap(differences_[row].change, last_.change);
  }
  cholesky_.factor(matrix.data(), count, count);
  cholesky_.solve(shares);

  Unknowns guess = after;
  for (std::size_t row = 0; row < count; ++row) {
    const Unknowns& difference = differences_[row].result;
    for (std::size_t index = 0; index < guess.size(); ++index)
      guess[index] -= shares[row].real() * difference[index];
  }
  return guess;
}

}  // namespace skymodel::solver
