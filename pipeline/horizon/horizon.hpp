#pragma once

#include <map>

#include "pipeline/findings.hpp"
#include "pipeline/horizon/verticals.hpp"
#include "pipeline/plans/job_predictor.hpp"

namespace skymodel::io {

/// The places of some components in their model, ascending.
using ComponentIndices = std::vector<std::size_t>;

std::vector<Component> components_at(const ComponentIndices& indices, const SkyModel& model);

/// Leaves a component out of each row where it is below the selection's horizon at either antenna.
/// Images are never left out.
class Horizon {
 public:
  Horizon(const SkyModel& model, const Selection& selection);

  /// A plan that does so, for blocks whose rows have one time. The problem's components must be the
  /// model's, in order, though they may have moved. It may not outlive this object.
  JobPredictor plan(const Problem& problem, const Field& field, const MakeJobPredictor& make);

  /// What one row gets. It shares no grouping with the plans, so that it can check them.
  ComponentIndices seen_by(std::int32_t antenna1, std::int32_t antenna2, double time,
                           const Field& field);

  const HorizonRecord& record() const { return record_; }

 private:
  class Plan;

  /// The components, by which antennas see them.
  using Groups = std::map<std::vector<bool>, ComponentIndices>;

  const std::vector<Vector3>& directions_in(const Field& field);
  const Groups& groups_at(double time, const Field& field);

  const SkyModel& model_;
  Verticals verticals_;
  double sine_;
  HorizonRecord record_;

  // Of the latest field and time.
  const Field* field_ = nullptr;
  std::vector<Vector3> directions_;
  std::optional<double> time_;
  Groups groups_;
};

}  // namespace skymodel::io
