#pragma once

#include <functional>
#include <optional>

#include "engine/costs/cost_model.hpp"

namespace skymodel {

/// A job that a grid might take a part in.
struct GridRequest {
  const CostModel& costs;
  const GridDesigner& designer;
  GridWork work;
  std::size_t rows;
  std::size_t memory;
  /// What the rows that it leaves would cost: for each, and once if there are any.
  std::function<double(const Baseline&)> other_seconds_for;
  double other_seconds = 0;
  /// The grid may be made a few w-planes at a time, for rows that are all at hand.
  bool may_sweep = false;
  /// Take as many rows as will fit, whatever they cost.
  bool forced = false;
};

/// The cheapest split of a sample of the rows by length. Empty if no grid is worth making.
std::optional<GridPlan> plan_grid(const GridRequest& request, std::vector<Baseline> sample);

/// The rms share of its flux that a smooth sky in this box may show near these rows. It is a
/// disk's, whose sharp edge makes its transform fall slowly.
double share_seen_near(std::span<const Baseline> rows, const SkyBox& box,
                       std::span<const Channel> channels);

/// Options::typical_uvw, with the typical interval, from the shortest to the longest.
std::vector<Baseline> typical_rows(const Options& options);

/// An even sample of some rows, for Options::typical_uvw.
class UvwSample {
 public:
  explicit UvwSample(std::size_t rows) : rows_(static_cast<double>(rows)) {}

  /// Call this for each of the rows.
  void offer(const Baseline& row);

  std::vector<Triple> take() { return std::move(kept_); }

 private:
  double rows_;
  double draw_ = 0;
  std::vector<Triple> kept_;
};

}  // namespace skymodel
