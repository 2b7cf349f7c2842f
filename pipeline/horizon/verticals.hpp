#pragma once

#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// Which way is up at each antenna.
class Verticals {
 public:
  explicit Verticals(const Selection& selection);

  /// False if the file gives the place of no antenna.
  bool known() const;

  /// Whether every antenna has the site's horizon, to within the error of an elevation.
  bool agree_with_the_site() const;

  /// The last stands for every antenna that the file does not list.
  std::size_t size() const { return itrf_.size(); }
  std::size_t index_of(std::int32_t antenna) const {
    return std::min(static_cast<std::size_t>(antenna), size() - 1);
  }

  /// Unit vectors in the field's frame. That of an antenna with no place on the Earth is NaN, so
  /// that no comparison puts anything below its horizon.
  std::vector<Vector3> zeniths_at(double time, const Field& field) const;

 private:
  std::vector<Vector3> itrf_;
};

/// A unit vector in the field's frame.
Vector3 vector_towards(Position position, const Field& field);

inline double sine_of_elevation(const Vector3& direction, const Vector3& zenith) {
  return direction[0] * zenith[0] + direction[1] * zenith[1] + direction[2] * zenith[2];
}

}  // namespace skymodel::io
