#pragma once

#include <array>
#include <complex>
#include <vector>

#include "skymodel/jones.hpp"

namespace skymodel {

/// A 2 x 2 matrix.
struct Jones {
  static Jones scalar(std::complex<double> value) { return {value, 0, 0, value}; }

  std::complex<double> xx = 1, xy = 0, yx = 0, yy = 1;
};

/// R = X + iY and L = X - iY, apart from a factor that cancels.
inline constexpr Jones circular_feeds = {1, {0, 1}, 1, {0, -1}};
inline constexpr Jones undo_circular_feeds = {0.5, 0.5, {0, -0.5}, {0, 0.5}};

/// Unlike the operator, it has no special cases for infinities, and so can be vectorised.
inline std::complex<double> times(std::complex<double> a, std::complex<double> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline Jones operator*(const Jones& a, const Jones& b) {
  return {times(a.xx, b.xx) + times(a.xy, b.yx), times(a.xx, b.xy) + times(a.xy, b.yy),
          times(a.yx, b.xx) + times(a.yy, b.yx), times(a.yx, b.xy) + times(a.yy, b.yy)};
}

inline Jones adjoint(const Jones& a) {
  return {std::conj(a.xx), std::conj(a.yx), std::conj(a.xy), std::conj(a.yy)};
}

/// Not finite if there is none.
Jones inverse(const Jones& a);

/// The same response, acting on X and Y in place of R and L, and the other way.
Jones linear_from_circular(const Jones& a);
Jones circular_from_linear(const Jones& a);

/// These two serve tables of scalars too. Such a table takes only `xx`.
inline Jones matrix_in(const JonesTerm::Table& table, std::size_t antenna, std::size_t frequency,
                       std::size_t direction) {
  const auto at = [&](std::size_t element) {
    return table(antenna, frequency, element, direction);
  };
  return table.shape[2] == 1 ? Jones::scalar(at(0)) : Jones{at(0), at(1), at(2), at(3)};
}

inline void put_matrix(const JonesTerm::Table& table, std::size_t antenna, std::size_t frequency,
                       std::size_t direction, const Jones& value) {
  table(antenna, frequency, 0, direction) = value.xx;
  if (table.shape[2] == 1) return;
  table(antenna, frequency, 1, direction) = value.xy;
  table(antenna, frequency, 2, direction) = value.yx;
  table(antenna, frequency, 3, direction) = value.yy;
}

/// Room for a term's values, which is kept from one request to the next.
class JonesBuffer {
 public:
  /// Valid until the next call.
  JonesTerm::Table evaluate(const JonesTerm& term, const JonesTerm::Request& request);

 private:
  std::vector<std::complex<double>> values_;
};

/// One term that acts on X and Y as some do in turn. None of them may have facets.
std::shared_ptr<const JonesTerm> product_of(const JonesTerms& terms);

}  // namespace skymodel
