#pragma once

#include "engine/layout.hpp"

// The planner's cost model: seconds on one nominal core. The figures are fixed, and not this
// machine's, so that its choices repeat. docs/methods.md explains them.

namespace skymodel {

/// For one row, without storing it.
double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                      std::size_t channels, bool in_float);
double factored_seconds(const Sources& sources, const Expansion& expansion, bool in_float);
double delay_seconds(const Sources& sources, const Expansion& expansion, const DelayDesign& design,
                     bool in_float);

/// What a grid would be for.
struct GridWork {
  std::span<const Channel> channels;
  int layers;
  std::size_t points;  ///< To be spread. Pixels need not be.
  bool in_float;
};

/// The grid is read at this many places for one layer of a row.
double degridded_points(const GridWork& work, const GridReach& reach, const Baseline& row);
double grid_seconds(const GridWork& work, const GridDesign& design, double readings,
                    std::size_t sweeps);

/// Once for the job.
double transform_seconds(const GridWork& work, const GridDesign& design);

/// For one row.
double storing_seconds(const Setting& setting, std::size_t channels, Method method);

/// For an image's pixels as points: once for each block, and for one row.
double stripping_seconds(std::size_t points);
double strip_seconds(std::size_t points, std::size_t channels, int layers);

/// Once for each run of channels.
double expanding_seconds(const Sources& sources);

}  // namespace skymodel
