#pragma once

#include <optional>
#include <vector>

#include "core/delay_design.hpp"
#include "engine/grid_choice.hpp"

// Which method takes which sources on which channels. Nothing here depends on the machine.

namespace skymodel {

struct Part {
  Method method = Method::direct;
  /// For `direct`, only the members count, and no members means every source.
  Expansion expansion = {};
  std::optional<DelayDesign> delay = {};
  bool in_float = true;
  std::size_t sources = 0;
  double seconds_per_row = 0;  ///< On the cost model's one core.
  /// Takes the rows that it reaches, and leaves `method` the others.
  std::optional<GridChoice> grid = {};
};

/// Neighbouring channels, whose visibilities are the sum of some parts.
struct Segment {
  std::size_t first = 0;
  std::size_t count = 0;
  std::vector<Part> parts = {};
};

using Layout = std::vector<Segment>;

/// The cheapest way to predict some channels, or that which gives a named method all it can take.
Layout lay_out(const Sources& sources, std::size_t first_channel, std::size_t channels,
               const Options& options);

double seconds_per_row(const Layout& layout);

/// The one that takes the most terms.
Method main_method(const Layout& layout);

bool has_grid(const Layout& layout);

}  // namespace skymodel
