#pragma once

#include <optional>
#include <vector>

#include "core/methods/delay_design.hpp"
#include "core/methods/grid_design.hpp"
#include "skymodel/predictor.hpp"

// Which method takes which sources on which channels. Nothing here depends on the machine.

namespace skymodel {

/// A grid for the shorter rows of a group or an image.
struct GridChoice {
  GridDesign design;
  bool in_float;
  double share;  ///< Of the rows, going by the sample.
  /// It holds `room` pairs of planes at a time, and so needs `sweeps` passes over the rows.
  std::size_t room;
  std::size_t sweeps;
  std::size_t bytes;
  /// For all the rows, with the transform spread over the job, and the longer rows' method.
  double seconds_per_row;
};

struct Part {
  Method method = Method::direct;
  /// For `direct`, only the members count, and no members means every source.
  Expansion expansion = {};
  std::optional<DelayDesign> delay = {};
  bool in_float = true;
  std::size_t sources = 0;
  double seconds_per_row = 0;  ///< On the cost model's one core.
  /// Takes the rows that it reaches, and leaves `method` the others. Its layers are those of the
  /// untapered expansion, whose members all have one ellipse.
  std::optional<GridChoice> grid = {};
};

/// Neighbouring channels, whose visibilities are the sum of some parts.
struct Segment {
  bool all_direct() const { return parts.front().method == Method::direct && !parts.front().grid; }

  std::size_t first = 0;
  std::size_t count = 0;
  std::vector<Part> parts = {};
};

using Layout = std::vector<Segment>;

}  // namespace skymodel
