#pragma once

#include <map>

#include "pipeline/job_progress.hpp"
#include "pipeline/plans/sum_store.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Frees the sums from the file's blocks. It holds Stokes planes by SumKey, on all the channels of
/// a group of setups, so rows with one uvw share a sum whatever their windows and their antennas.
///
/// If the strategy predicts ahead, it also takes the rows that follow a block, from their labels
/// alone. Each plan, and each transform of a large image, then serves all the rows that it can.
class PredictionCache {
 public:
  /// The plans' strategy must have a cache.
  PredictionCache(Plans& plans, const Selection& selection, const FileOptions& options,
                  JobProgress& progress);

  /// Fills `request`, which has the group's rows. The blocks of a setup or strip should come in the
  /// order of their first rows, or some rows are predicted twice.
  void predict(const Block& block, const RowGroup& group, const VisibilityBlock& request);

 private:
  using Entry = SumStore::Entry;

  /// New keys that one plan predicts.
  struct Batch {
    PlanKey key;
    std::vector<Entry*> entries;
  };
  /// By field, and by time if each has its own plan.
  using Batches = std::map<std::pair<std::size_t, double>, Batch>;

  SumKey key_of(const RowLabel& row) const { return {row, selection_, strategy_.cuts_at_horizon}; }
  bool gets_model(const RowLabel& row, std::size_t number) const;
  std::size_t find(SumStore& store, const Block& block, std::span<const std::size_t> rows);
  void add(SumStore& store, const RowLabel& row, std::size_t setup, Batches& batches) const;
  void compute(SumStore& store, Batches& batches);
  void compute(SumStore& store, const PlanKey& key, std::span<Entry* const> entries);
  void add_block(SumStore& store, const Block& block, Batches& batches) const;
  void predict_rows(const Block& block, std::span<const std::size_t> rows, std::size_t missing,
                    IndexRange wanted);
  void predict_ahead(const Block& block, IndexRange wanted);
  void predict_everything();
  void correlate(std::size_t setup, IndexRange wanted, const VisibilityBlock& request,
                 std::size_t first_row);

  SumStore& store_for(std::size_t setup) { return stores_[plans_.place_of(setup).group]; }
  IndexRange all_channels(std::size_t setup) const {
    return {0, plans_.groups()[plans_.place_of(setup).group].channels};
  }

  Plans& plans_;
  const Strategy& strategy_;
  const Selection& selection_;
  JobProgress& progress_;
  int threads_;
  std::vector<SumStore> stores_;                ///< For each group of setups.
  std::map<std::size_t, StokesPlanes> planes_;  ///< By setup.
  std::vector<std::size_t> places_;             ///< Of the rows that find() was last given.
};

}  // namespace skymodel::io
