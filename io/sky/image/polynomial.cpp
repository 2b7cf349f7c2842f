#include "io/sky/image/polynomial.hpp"

#include <numeric>

namespace skymodel::io {
namespace {

/// A polynomial, both as its coefficients and as its values at the points.
struct Basis {
  std::vector<double> coefficients;
  std::vector<double> values;

  double dot(const Basis& other) const {
    return std::inner_product(values.begin(), values.end(), other.values.begin(), 0.0);
  }

  void subtract(double factor, const Basis& other) {
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
      coefficients[k] -= factor * other.coefficients[k];
    }
    for (std::size_t j = 0; j < values.size(); ++j) values[j] -= factor * other.values[j];
  }
};

}  // namespace

// The fit is the sum of the projections on polynomials that are orthogonal over the points. Each is
// t times the one before, less its overlap with all the earlier ones. The normal equations would
// lose twice the digits.
std::vector<std::vector<double>> polynomial_weights(const std::vector<double>& t, int order) {
  std::vector weights(t.size(), std::vector<double>(order + 1));
  std::vector<Basis> earlier;
  Basis basis = {std::vector<double>(order + 1), std::vector<double>(t.size(), 1)};
  basis.coefficients[0] = 1;
  for (int power = 0; power <= order; ++power) {
    for (const Basis& other : earlier) basis.subtract(basis.dot(other) / other.dot(other), other);
    const double norm = basis.dot(basis);
    for (std::size_t j = 0; j < t.size(); ++j) {
      for (int k = 0; k <= power; ++k) {
        weights[j][k] += basis.coefficients[k] * basis.values[j] / norm;
      }
    }
    earlier.push_back(basis);
    basis.coefficients.pop_back();
    basis.coefficients.insert(basis.coefficients.begin(), 0);
    for (std::size_t j = 0; j < t.size(); ++j) basis.values[j] *= t[j];
  }
  return weights;
}

}  // namespace skymodel::io
