#pragma once

#include <span>
#include <tuple>

#include "core/sky/polarisation.hpp"
#include "cpu/reference.hpp"
#include "engine/plan_cache.hpp"
#include "pipeline/horizon/horizon.hpp"
#include "pipeline/plans/apparent_sky.hpp"
#include "pipeline/plans/strategy.hpp"

namespace skymodel::io {

/// What the rows that can share a plan have in common.
struct PlanKey {
  using Key = std::tuple<std::size_t, std::size_t, double>;
  Key key() const { return {field, setup, instant ? instant->time : 0}; }

  std::size_t field = 0;
  std::size_t setup = 0;
  std::optional<Instant> instant = {};  ///< Only where the field is drifting.
  bool shared =
      false;  ///< Within Plans: it is for the part of a mosaic's model that serves all fields.
};

/// One that is a Predictor.
JobPredictor plain_predictor(const Problem& problem);

PlanKey plan_key_of(const RowLabel& row, std::size_t setup, const Selection& selection);

/// Makes a plan for each key, over the selected channels of its group of setups, and keeps those
/// that fit.
class Plans {
 public:
  /// Setups whose channels follow one another in a plan.
  struct SetupGroup {
    std::vector<std::size_t> setups = {};
    std::size_t channels = 0;
    std::size_t cells = 0;
  };

  /// Which group a setup is in, and where its selected channels are in the group's.
  struct SetupPlace {
    std::size_t group = 0;
    IndexRange channels = {};
  };

  /// `options` are for every plan, apart from their rows and their share of the memory.
  Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
        Strategy strategy = {});

  /// The first of each group.
  std::vector<Problem> problems();

  /// Makes the first plan, which chooses the device for all. Without `make`, plans are Predictors.
  void start(MakeJobPredictor make = {});
  /// What the first plan says of itself. It cannot predict.
  const JobPredictor& first() const { return first_; }

  /// Fills a block of the key's rows, whose channels count from the first of its group.
  void predict(const PlanKey& key, const VisibilityBlock& block);
  /// The plan that does so. `rows` are those of the block, which are all that an instant can
  /// expect.
  std::shared_ptr<const JobPredictor> plan_for(PlanKey key, std::size_t rows = 0);
  /// Takes the place of predict() if the strategy has a mosaic, for rows of any `fields`.
  void predict_mosaic(std::size_t setup, std::span<const std::size_t> fields,
                      const VisibilityBlock& block);
  /// Over the selected channels of the key's setup alone, in the setup's correlations.
  cpu::Reference reference_for(const PlanKey& key,
                               const std::optional<ComponentIndices>& components = {});
  /// The components that a row gets, if the strategy cuts at the horizon.
  std::optional<ComponentIndices> seen_by(const PlanKey& key, const Baseline& baseline,
                                          double time);

  /// Calls `take` with plans like these for each share of the strategy's maps.
  void visit_map_shares(const std::function<void(Plans&)>& take);

  const Strategy& strategy() const { return strategy_; }
  const std::vector<SetupGroup>& groups() const { return groups_; }
  const SetupPlace& place_of(std::size_t setup) const { return places_[setup]; }

  /// The Stokes parameters that the setup's correlations are made from, and how. With Jones
  /// matrices, each plane is one of the correlations.
  StokesPlanes stokes_planes(std::size_t setup) const;
  /// What the plans predict: the setup's correlations, or for a PredictionCache its
  /// stokes_planes().
  std::vector<Correlation> correlations(std::size_t setup) const;

  /// Lists every group's steps, and returns the seconds that the whole job would take here.
  double explain(std::vector<std::string>& steps);
  HorizonRecord horizon() const;

 private:
  void group_setups();
  void add_maps(const PlanKey& key, const VisibilityBlock& block);
  const SetupGroup& group_of(const PlanKey& key) const { return groups_[places_[key.setup].group]; }
  bool gives_stokes_planes() const;
  PlanKey first_key(const SetupGroup& group) const;
  std::pair<const SkyModel&, Observation> sky_for(const PlanKey& key,
                                                  const std::vector<std::size_t>& setups);
  Options options_for(const PlanKey& key, std::size_t rows) const;
  Problem problem_for(const PlanKey& key, std::size_t rows = 0);
  Explanation explain(const SetupGroup& group, std::span<const RowLabel> timed_rows);
  double sums_of(const SetupGroup& group) const;
  double seconds_per_row_like(const RowLabel& row, const SetupGroup& group);

  const SkyModel& model_;
  const Selection& selection_;
  Options options_;
  Warn warn_;
  Strategy strategy_;
  std::array<bool, 4> parameters_;  ///< Which of I, Q, U and V the model has.
  std::vector<Antenna> antennas_;
  std::vector<SetupGroup> groups_;
  std::vector<SetupPlace> places_;  ///< For each setup.
  std::optional<ApparentSky> apparent_;
  std::optional<Horizon> horizon_;
  MakeJobPredictor make_;
  PlanCache<PlanKey::Key, JobPredictor> cache_;
  /// A mosaic's shared plans, which those of its fields must not push out.
  PlanCache<PlanKey::Key, JobPredictor> shared_{SIZE_MAX};
  std::vector<Predictor> phasors_;  ///< A mosaic's, for each group.
  JobPredictor first_ = {};
  bool is_map_share_ = false;
  std::vector<HorizonRecord> map_horizons_;  ///< For each share.
};

}  // namespace skymodel::io
