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

double grid_seconds(const Sources& sources, const Expansion& expansion, const GridSize& size,
                    bool in_float);

/// Once for the job.
double tabulating_seconds(const Sources& sources, const Expansion& expansion, const GridSize& size,
                          bool in_float);

/// For one row.
double storing_seconds(const Sources& sources, std::size_t channels, Method method);

/// Once for each run of channels.
double expanding_seconds(const Sources& sources);

}  // namespace skymodel
