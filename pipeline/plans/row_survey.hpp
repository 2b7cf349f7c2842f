#pragma once

#include "pipeline/plans/mosaic.hpp"

namespace skymodel::io {

/// What to find out about the selected rows, in one pass over their labels.
struct SurveyRequest {
  bool cuts_at_horizon = false;
  bool samples_uvw = false;
  bool extremes = false;  ///< As for typical_uvw().
  const Mosaic* mosaic = nullptr;
  /// For each size of prediction cache that is considered, how many sums it holds.
  std::array<std::size_t, 3> capacities = {};
  /// For each way of predicting that is considered, how many rows it has at hand at once. They
  /// ascend.
  std::array<std::size_t, 3> stretches = {};
};

/// How much work the rows make, in the order that the file has them.
struct RowCounts {
  /// For each capacity, about how many sums a cache would make if it were emptied whenever full.
  std::array<double, 3> sums = {};
  /// For each length of stretch, the number of fields and times in one, added up over them all.
  std::array<double, 3> plans = {};
  double longest = 0;        ///< Of any u, v or w, in metres.
  double mean_interval = 0;  ///< With time smearing.
};

struct RowSurvey {
  RowCounts counts = {};
  std::vector<Triple> typical_uvw = {};
  std::vector<Triple> rotated_uvw = {};  ///< The same, on the axes of a mosaic's central field.
};

RowSurvey survey_rows(const Selection& selection, const SurveyRequest& request);

}  // namespace skymodel::io
