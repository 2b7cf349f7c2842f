#pragma once

#include <map>
#include <tuple>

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
  Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn);

  /// Valid until the next call. `rows` are those in hand, which are all that an instant can expect.
  const Predictor& predictor_for(Scene scene, std::size_t rows = 0);
  /// Over the selected channels of the scene's band alone, in its products().
  cpu::Reference reference_for(const Scene& scene);

  const BandPlace& place_of(std::size_t band) const { return places_[band]; }
  std::size_t group_count() const { return groups_.size(); }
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

  void explain(Summary& summary);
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
  const Predictor& first_predictor(const BandGroup& group);

  const SkyModel& model_;
  const Selection& selection_;
  Options options_;
  Warn warn_;
  bool give_stokes_;
  std::size_t forecast_memory_;
  bool give_intensity_;
  std::vector<BandGroup> groups_;
  std::vector<BandPlace> places_;  ///< For each band.
  std::optional<ApparentSky> apparent_;
  std::map<Scene::Key, Predictor> kept_;
  std::size_t kept_bytes_ = 0;
  std::string device_;
  Method method_ = Method::automatic;
};

}  // namespace skymodel::io
