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
class Plans {
 public:
  /// Makes one at once, so that a model or device that will not do is refused before any writing.
  /// `options` are for every plan, apart from their expected rows.
  Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn);

  /// Valid until the next call. `rows` are those in hand, which are all that an instant can expect.
  const Predictor& predictor_for(const Scene& scene, std::size_t rows = 0);
  cpu::Reference reference_for(const Scene& scene);

  /// Whether the plans give I, Q, U and V, for turn_feeds(), and not the bands' products.
  bool give_stokes() const { return give_stokes_; }

  /// The first plan's.
  Method method() const { return method_; }

  void explain(Summary& summary);
  void conclude(Summary& summary) const;

 private:
  std::pair<const SkyModel&, Observation> problem_of(const Scene& scene);

  const SkyModel& model_;
  const Selection& selection_;
  Options options_;
  Warn warn_;
  bool give_stokes_;
  std::optional<ApparentSky> apparent_;
  std::map<Scene::Key, Predictor> kept_;
  std::size_t kept_bytes_ = 0;
  std::string device_;
  Method method_ = Method::automatic;
};

}  // namespace skymodel::io
