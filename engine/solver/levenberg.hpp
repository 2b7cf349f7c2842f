#pragma once

#include "engine/solver/sweeps.hpp"

namespace skymodel::solver {

/// What levenberg_marquardt() needs for so many feeds.
std::size_t levenberg_bytes(const Layout& layout, std::size_t feeds);

/// Fits all the feeds that `links` join at once. A step costs hundreds of sweeps, but can turn a
/// group of antennas that is only faintly tied to the others, where sweeps stall.
///
/// True if chi-squared has stopped falling by more than `negligible`, or than the noise makes
/// meaningful.
bool levenberg_marquardt(const Layout& layout, std::span<const Link> links, double negligible,
                         Unknowns& x);

}  // namespace skymodel::solver
