#pragma once

#include <map>

#include "core/methods/sky_box.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Predicts far ahead of the blocks, from the rows' uvw alone. A large image's grid is seldom held
/// whole, so each prediction transforms the pixels afresh, and should serve all the rows it can.
/// It holds Stokes planes, so rows with one uvw can share them whatever their antennas.
class PredictionCache {
 public:
  /// For each selected row, throughout.
  static constexpr std::size_t bytes_per_listed_row = 40;

  /// Surveys the file. The plans must predict ahead.
  PredictionCache(Plans& plans, const Selection& selection, const FileOptions& options);

  /// Fills `request`, which has the group's rows. The blocks of a setup or strip should come in the
  /// order of their first rows, or some rows are predicted twice.
  void predict(const Block& block, const RowGroup& group, const VisibilityBlock& request);

 private:
  struct Row {
    Triple uvw;
    std::size_t number;
    int setup;  ///< Negative if it has every setup.
  };
  static_assert(sizeof(Row) <= bytes_per_listed_row);

  /// Some of a field's rows that follow one another, and some of a plan's channels.
  struct Stretch {
    std::size_t first_row = 0;  ///< In the field's list.
    /// For each row, its place in the values. Rows with one uvw, in different setups, share it.
    std::vector<std::size_t> places;
    IndexRange channels;
    std::shared_ptr<void> memory;
    decltype(VisibilityBlock::data) values;  ///< [place][channel][Stokes plane]
  };

  /// What a block needs: rows of the field's list, and channels of the plan.
  struct Need {
    std::size_t first_row;
    std::size_t last_row;
    IndexRange channels;
  };

  std::vector<double> lay_out(Stretch& stretch, const PlanKey& key, const Need& need,
                              std::size_t cell_bytes) const;
  void renew(Stretch& stretch, const PlanKey& key, const Need& need);
  void predict_everything();

  Plans& plans_;
  const Selection& selection_;
  int threads_;
  bool in_double_;
  std::vector<std::vector<Row>> rows_;  ///< For each field, in the file's order.
  std::size_t bytes_for_each_ = 0;
  /// By field and group of setups.
  std::map<std::pair<std::size_t, std::size_t>, Stretch> stretches_;
};

}  // namespace skymodel::io
