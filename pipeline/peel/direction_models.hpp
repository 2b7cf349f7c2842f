#pragma once

#include <deque>

#include "pipeline/directions.hpp"
#include "pipeline/prepare.hpp"
#include "pipeline/row_request.hpp"

namespace skymodel::io {

/// Predicts each direction apart, with any beam and without gains.
class DirectionModels {
 public:
  /// Divides the model among the directions, and plans each that has components.
  DirectionModels(PreparedModel model, const Selection& selection, const FileOptions& options,
                  const Warn& warn);

  const std::vector<GainDirection>& directions() const { return directions_; }
  /// Whether both parallel hands are the same, and the others zero. Only one is then predicted.
  bool unpolarised() const { return unpolarised_; }
  bool has_patches() const { return has_patches_; }
  bool on_gpu() const { return plans_.front().first().on_gpu(); }
  /// Whether each call has a cost of its own that only many rows pay for.
  bool wants_many_rows() const { return wants_many_rows_; }
  /// Whether each call must be for one time.
  bool by_time() const { return cuts_at_horizon_; }
  double seconds_per_row() const;

  std::size_t planes(std::size_t setup) const;

  /// Gives [direction][row of the group][channel][plane], for some of the setup's selected
  /// `channels`. It is valid until the next call.
  template <typename Sample>
  const Sample* predict(const Block& block, const RowGroup& group, IndexRange channels);

 private:
  void require_components(const SkyModel& sky, const std::vector<std::string>& wanted) const;
  void split(const SkyModel& sky);
  JobPredictor make_plan(Problem problem) const;

  const Selection& selection_;
  bool cuts_at_horizon_;
  bool unpolarised_;
  bool has_patches_;
  bool wants_many_rows_ = false;
  std::vector<GainDirection> directions_;
  std::deque<SkyModel> skies_;
  std::deque<Plans> plans_;
  RowRequest request_;
  Samples predicted_;
};

}  // namespace skymodel::io
