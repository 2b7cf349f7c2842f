#include "pipeline/plans/strategy.hpp"

#include "core/base/memory_budget.hpp"
#include "pipeline/plans/prediction_cache.hpp"

namespace skymodel::io {

Strategy Strategy::choose(const SkyModel& model, const Selection& selection, const Options& options,
                          double share_of_rows, bool cuts_at_horizon) {
  // Fewer components than this are never worth a grid, nor the look at every row that it needs.
  constexpr std::size_t enough_for_a_grid = 500;
  const bool has_images = !model.images.empty();
  const bool may_grid = options.method == Method::grid ||
                        (options.method == Method::automatic &&
                         (has_images || model.components.size() >= enough_for_a_grid));
  const double list_bytes =
      share_of_rows * static_cast<double>(selection.rows * PredictionCache::bytes_per_listed_row);
  const bool listable = list_bytes <= static_cast<double>(JobMemory{options.memory}.row_list());
  return {.share_of_rows = share_of_rows,
          .may_grid = may_grid,
          .large_grid = has_images,
          // A prediction cache knows no intervals and no times.
          .predicts_ahead =
              has_images && may_grid && listable && !selection.smearing.time && !cuts_at_horizon,
          .cuts_at_horizon = cuts_at_horizon};
}

std::size_t Strategy::block_memory(std::size_t memory, const JobPredictor& plan) const {
  const std::size_t available = JobMemory{memory}.blocks(predicts_ahead);
  if (predicts_ahead) return std::min(preferred_memory, available);
  // The pixels may have to be transformed afresh for each block.
  return large_grid && plan.method == Method::grid ? std::max(preferred_memory, available)
                                                   : preferred_memory;
}

}  // namespace skymodel::io
