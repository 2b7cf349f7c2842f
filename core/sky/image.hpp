#pragma once

#include <functional>

#include "skymodel/sky_model.hpp"

// An image as the points that it stands for.

namespace skymodel {

Position position_of(const Image& image, double x, double y);

/// A pixel makes one point for each Stokes parameter that varies across frequency, since a
/// component has one polynomial, and one for all those that are flat. A zero pixel makes none.
std::size_t count_points(const Image& image);

/// With the components.
std::size_t count_points(const SkyModel& model);

/// Calls `take(x, y, point)` for each point in some rows. It may move from the point, or set its
/// position or flux, but must change nothing else.
void visit_points(const Image& image, std::size_t first_row, std::size_t last_row,
                  const std::function<void(std::size_t, std::size_t, Component&&)>& take);

/// Whether so many points are better kept and transformed as pixels.
bool is_dense(const Image& image, std::size_t points);

}  // namespace skymodel
