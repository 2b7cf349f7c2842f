#pragma once

#include <string_view>
#include <vector>

#include "skymodel/observation.hpp"

namespace skymodel::bench {

struct Workload {
  std::size_t rows() const { return uvw.size() / 3; }

  SkyModel model;
  Observation observation;
  /// [row][3], in metres. Shuffled, so that the first rows are a fair sample of all.
  std::vector<double> uvw;
};

std::vector<std::array<double, 3>> typical_uvw(const Workload& workload);

/// "memo", "wide" or "hi", as docs/performance.md describes them.
Workload make_workload(std::string_view name, std::size_t components);

/// "hi" with any number of rows, which are not shuffled.
Workload hi_in_time_order(std::size_t components, std::size_t rows);

}  // namespace skymodel::bench
