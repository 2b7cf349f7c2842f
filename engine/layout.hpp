#pragma once

#include "core/methods/plan.hpp"

namespace skymodel {

/// The cheapest way to predict some channels, or that which gives a named method all it can take.
Layout lay_out(const Sources& sources, std::size_t first_channel, std::size_t channels,
               const Options& options);

double seconds_per_row(const Layout& layout);

/// The one that takes the most terms.
Method main_method(const Layout& layout);

std::size_t grid_bytes(const Layout& layout);

inline bool has_grid(const Layout& layout) {
  return grid_bytes(layout) > 0;
}

}  // namespace skymodel
