#pragma once

#include "pipeline/plans/map_shares.hpp"
#include "pipeline/plans/row_survey.hpp"

namespace skymodel::io {

class Ranks;

/// How a job's rows get their model, given what the model has and how the file lays them out. The
/// defaults suit a few components.
struct Strategy {
  /// Fewer components than this are never worth a grid, nor the look at every row that it needs.
  static constexpr std::size_t enough_for_a_grid = 500;

  /// The root may survey the rows for it, and every rank must call this.
  static Strategy choose(const SkyModel& model, const Selection& selection, const Options& options,
                         bool cuts_at_horizon, Ranks& ranks,
                         std::vector<std::shared_ptr<const SkyMap>> maps = {});

  /// What the blocks in flight should have, given --memory and the job's first plan.
  std::size_t block_memory(std::size_t memory, const JobPredictor& plan) const;

  /// Whether the plans give Stokes planes to a PredictionCache, and not correlations to each block.
  bool has_cache() const { return shares_sums || predicts_ahead || mosaic; }

  /// Whether the next block is predicted before the last is finished. That keeps a GPU busy, but
  /// needs the plans of both at once.
  bool queues_blocks(const JobPredictor& plan) const {
    return plan.on_gpu() && !has_cache() && !large_grid && !cuts_at_horizon && !drifts && !maps;
  }

  /// For --explain: what it does besides applying one plan to each block.
  std::vector<std::string> steps(const Selection& selection) const;
  /// The same: what the cache costs for the whole job, on one thread.
  double cache_seconds(const Selection& selection) const;

  /// Of the job's rows, about how many this process will get.
  double share_of_rows = 1;
  /// The selection's horizon may leave components out, so each time is predicted on its own.
  bool cuts_at_horizon = false;
  /// Some field drifts, so each of its times has a plan.
  bool drifts = false;
  /// The model's grid is large and slow to make. So one plan is held at a time with all the memory,
  /// and its grid must reach the longest rows.
  bool large_grid = false;
  /// The ranks may cut that grid into slabs, and predict every row before the stream starts.
  bool may_use_slabs = false;
  /// Setups share a plan where they can.
  bool joins_setups = false;
  /// Null if each field has its own plans.
  std::shared_ptr<const Mosaic> mosaic = {};
  /// Null if the model is all there is. These are planned afresh for each call, and added to it.
  std::shared_ptr<const MapShares> maps = {};

  /// Many rows have the same SumKey.
  bool shares_sums = false;
  /// A block has too few rows to pay for a plan, or for an image's transform.
  bool predicts_ahead = false;
  std::size_t cache_bytes = 0;
  std::size_t scratch_bytes = 0;  ///< Zero unless the cache's sums should go to a file.

  /// Its samples of uvw are empty unless a grid may pay.
  RowSurvey survey = {};
  /// About how many cells the plans will sum for each that is selected.
  double sums_per_cell = 1;
  /// About how many times each group of setups will be planned, apart from a mosaic's shared plan.
  double plans = 1;
};

/// To make one plan of a model's components, on one nominal core. For one time, they must first be
/// placed on its sky. With Jones terms that vary, each time counts as a plan, for their table.
double planning_seconds(const SkyModel& model, const Selection& selection, bool for_one_time);

}  // namespace skymodel::io
