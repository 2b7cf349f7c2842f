#pragma once

#include <map>
#include <tuple>

#include "core/team.hpp"
#include "cpu/reference.hpp"
#include "pipeline/apparent_sky.hpp"
#include "pipeline/selection.hpp"

namespace skymodel::io {

/// What the rows that can share a plan have in common.
struct Scene {
  using Key = std::tuple<std::size_t, std::size_t, double>;
  Key key() const { return {field, band, instant ? instant->time : 0}; }

  std::size_t field = 0;
  std::size_t band = 0;
  std::optional<Instant> instant = {};  ///< Only where the field is earthbound.
};

/// Makes a plan for each scene, over the selected channels of its band, and keeps those that fit.
/// A model with images gets one for all the bands that have the same products, to share its grid.
class Plans {
 public:
  /// Which group of bands shares a band's plans, and where its selected channels are in them.
  struct BandPlace {
    std::size_t group = 0;
    ChannelSpan channels = {};
  };

  /// Makes one at once, so that a model or device that will not do is refused before any writing.
  /// `options` are for every plan, apart from their expected rows.
  Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
        Team& team = alone());

  /// Valid until the next call. `rows` are those in hand, which are all that an instant can expect.
  const Predictor& predictor_for(Scene scene, std::size_t rows = 0);
  /// Whether an image is too large for one rank. There are then no predictors.
  bool in_slabs() const { return in_slabs_; }
  /// The whole team calls this at once, each with some rows and all the channels of a group.
  void predict_in_slabs(const Scene& scene, const VisibilityBlock& block);
  /// Over the selected channels of the scene's band alone, in its products().
  cpu::Reference reference_for(const Scene& scene);

  const BandPlace& place_of(std::size_t band) const { return places_[band]; }
  std::size_t group_count() const { return groups_.size(); }
  std::size_t first_band_of(std::size_t group) const { return groups_[group].bands.front(); }
  std::size_t channels_in(std::size_t group) const { return groups_[group].channels; }

  /// Whether the products are I, Q, U and V, for turn_feeds(), and not the bands' own.
  bool give_stokes() const { return give_stokes_; }
  std::vector<Correlation> products(std::size_t band) const;

  /// What a Forecast may take. If it is zero, the blocks are to be predicted as they come.
  std::size_t forecast_memory() const { return forecast_memory_; }
  /// Whether the plans give a Forecast only Stokes I, of which each product is a share.
  bool give_intensity() const { return give_intensity_; }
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
  /// Bands whose channels follow one another in a plan.
  struct BandGroup {
    std::vector<std::size_t> bands = {};
    std::size_t channels = 0;
    std::size_t cells = 0;
  };

  void group_bands();
  std::pair<const SkyModel&, Observation> problem_of(const Scene& scene,
                                                     const std::vector<std::size_t>& bands);
  const BandGroup& group_of(const Scene& scene) const { return groups_[places_[scene.band].group]; }
  Observation observation_for(const Scene& scene);
  Options options_for(const Scene& scene, std::size_t rows = 0) const;
  Scene first_scene(const BandGroup& group) const;
  Explanation explanation_of(const BandGroup& group);

  const SkyModel& model_;
  const Selection& selection_;
  Options options_;
  Warn warn_;
  Team& team_;
  bool give_stokes_;
  std::size_t forecast_memory_;
  bool give_intensity_;
  bool in_slabs_ = false;
  std::vector<BandGroup> groups_;
  std::vector<BandPlace> places_;  ///< For each band.
  std::optional<ApparentSky> apparent_;
  std::map<Scene::Key, Predictor> kept_;
  std::size_t kept_bytes_ = 0;
  std::string device_;
  Method method_ = Method::automatic;
  double seconds_per_cell_ = 0;
};

/// Each once: "cuda:0 + cuda:1".
std::string joined_devices(const std::vector<std::string>& devices);

}  // namespace skymodel::io
