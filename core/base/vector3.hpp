#pragma once

#include <array>
#include <cmath>

namespace skymodel {

using Vector3 = std::array<double, 3>;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a + scale b
inline Vector3 plus(const Vector3& a, double scale, const Vector3& b) {
  return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}

/// The matrix is a list of its rows.
inline Vector3 matrix_times(const std::array<Vector3, 3>& matrix, const Vector3& vector) {
  return {dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)};
}

inline Vector3 normalised(const Vector3& a) {
  const double scale = 1 / std::sqrt(dot(a, a));
  return {scale * a[0], scale * a[1], scale * a[2]};
}

}  // namespace skymodel
