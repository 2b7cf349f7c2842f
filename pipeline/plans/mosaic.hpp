#pragma once

#include <span>

#include "core/methods/grid/sky_box.hpp"
#include "pipeline/plans/job_predictor.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// Lets the central field's plan, and so one grid, serve every field. A row's uvw are rotated to
/// that field's axes, and the prediction's phase is turned back to the row's own centre.
///
/// That is exact only for what is fixed on the sky. Offsets from the phase centre, and shapes that
/// lie in its plane of l and m, differ from field to field. They are the rest, with plans of their
/// own.
class Mosaic {
 public:
  /// What predicts the rows of one group of setups.
  struct Predictors {
    const JobPredictor& shared;
    const Predictor& phasors;
    std::function<void(std::size_t field, const VisibilityBlock&)> rest;
  };

  /// Null if the fields cannot share a plan, or would gain nothing. The model must outlive it.
  static std::shared_ptr<const Mosaic> if_it_pays(const SkyModel& model, const Selection& selection,
                                                  const Options& options);

  Mosaic(const SkyModel& model, const Selection& selection, const Options& options);

  std::size_t central_field() const { return central_field_; }
  const SkyModel& shared() const { return has_rest() ? shared_ : model_; }
  const SkyModel& rest() const { return rest_; }
  bool has_rest() const { return !rest_.components.empty(); }
  /// For each of those two, so that their sum has the job's.
  double accuracy() const { return accuracy_; }

  /// To rotate and turn one row and channel, on one thread.
  static constexpr double seconds_per_cell = 4e-9;

  /// A row of `field`, on the central field's axes.
  Baseline rotated(std::size_t field, Baseline row) const;

  /// For Predictors::phasors.
  Predictor phasors_at(std::vector<double> frequencies) const;

  /// `fields` has each row's. If there is a rest, each field's rows are best together.
  void predict(std::span<const std::size_t> fields, const Predictors& predictors,
               const VisibilityBlock& block) const;

 private:
  /// The central field's axes, on those of another field.
  struct Axes {
    Triple east, north;
    Triple offset;  ///< Its l, m and n - 1.
  };

  template <typename Sample>
  void turn_and_add(std::span<const std::size_t> fields, const Predictors& predictors,
                    std::size_t first_channel, std::span<const Baseline> rows,
                    const View<Sample, 3>& data) const;

  const SkyModel& model_;
  SkyModel shared_;
  SkyModel rest_;
  double accuracy_;
  int threads_;
  std::size_t central_field_ = 0;
  std::vector<Axes> axes_;  ///< For each of the description's fields.
};

}  // namespace skymodel::io
