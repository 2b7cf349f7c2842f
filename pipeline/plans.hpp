#pragma once

#include <map>
#include <tuple>

#include "core/base/communicator.hpp"
#include "core/sky/polarisation.hpp"
#include "cpu/reference.hpp"
#include "pipeline/apparent_sky.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// What the rows that can share a plan have in common.
struct PlanKey {
  using Key = std::tuple<std::size_t, std::size_t, double>;
  Key key() const { return {field, setup, instant ? instant->time : 0}; }

  std::size_t field = 0;
  std::size_t setup = 0;
  std::optional<Instant> instant = {};  ///< Only where the field is drifting.
};

/// Makes a plan for each key, over the selected channels of its setup, and keeps those that fit.
/// A model with images gets one for all the setups that have the same correlations, to share its
/// grid.
class Plans {
 public:
  /// Which group of setups shares a setup's plans, and where its selected channels are in them.
  struct SetupPlace {
    std::size_t group = 0;
    IndexRange channels = {};
  };

  /// Makes one at once, so that a model or device that will not do is refused before any writing.
  /// `options` are for every plan, apart from their expected rows.
  Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
        Communicator& comm = alone());

  /// Valid until the next call. `rows` are those in hand, which are all that an instant can expect.
  const Predictor& predictor_for(PlanKey key, std::size_t rows = 0);
  /// Whether an image is too large for one rank. There are then no predictors.
  bool in_slabs() const { return in_slabs_; }
  /// Every rank calls this at once, each with some rows and all the channels of a group.
  void predict_in_slabs(const PlanKey& key, const VisibilityBlock& block);
  /// Over the selected channels of the key's setup alone, in the setup's correlations.
  cpu::Reference reference_for(const PlanKey& key);

  const SetupPlace& place_of(std::size_t setup) const { return places_[setup]; }
  std::size_t group_count() const { return groups_.size(); }
  std::size_t first_setup_of(std::size_t group) const { return groups_[group].setups.front(); }
  std::size_t channels_in(std::size_t group) const { return groups_[group].channels; }

  /// What the plans predict: the setup's correlations, or for a PredictionCache its
  /// stokes_planes().
  std::vector<Correlation> correlations(std::size_t setup) const;
  /// The Stokes parameters that the setup's correlations are made from, and how.
  StokesPlanes stokes_planes(std::size_t setup) const;

  /// What a PredictionCache may take. If it is zero, the blocks are to be predicted as they come.
  std::size_t cache_memory() const { return cache_memory_; }
  /// What the blocks should have.
  std::size_t block_memory() const;

  /// The first plan's.
  Method method() const { return method_; }
  double accuracy() const { return options_.accuracy; }
  double seconds_per_cell() const { return seconds_per_cell_; }

  void explain(Summary& summary);
  void pool();
  void conclude(Summary& summary) const;

 private:
  /// Setups whose channels follow one another in a plan.
  struct SetupGroup {
    std::vector<std::size_t> setups = {};
    std::size_t channels = 0;
    std::size_t cells = 0;
  };

  void group_setups();
  std::pair<const SkyModel&, Observation> problem_of(const PlanKey& key,
                                                     const std::vector<std::size_t>& setups);
  const SetupGroup& group_of(const PlanKey& key) const { return groups_[places_[key.setup].group]; }
  Observation observation_for(const PlanKey& key);
  Options options_for(const PlanKey& key, std::size_t rows = 0) const;
  PlanKey first_key(const SetupGroup& group) const;
  Explanation explanation_of(const SetupGroup& group);

  const SkyModel& model_;
  const Selection& selection_;
  Options options_;
  Warn warn_;
  Communicator& comm_;
  std::array<bool, 4> parameters_;  ///< Which of I, Q, U and V the model has.
  std::vector<Antenna> antennas_;
  std::size_t cache_memory_;
  bool in_slabs_ = false;
  std::vector<SetupGroup> groups_;
  std::vector<SetupPlace> places_;  ///< For each setup.
  std::optional<ApparentSky> apparent_;
  std::map<PlanKey::Key, Predictor> kept_;
  std::size_t kept_bytes_ = 0;
  std::string device_;
  Method method_ = Method::automatic;
  double seconds_per_cell_ = 0;
};

/// Each once: "cuda:0 + cuda:1".
std::string joined_devices(const std::vector<std::string>& devices);

}  // namespace skymodel::io
