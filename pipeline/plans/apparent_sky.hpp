#pragma once

#include <vector>

#include "io/visibilities/visibility_file.hpp"
#include "pipeline/checks/warnings.hpp"
#include "pipeline/findings.hpp"

namespace skymodel::io {

/// What a row says of the moment that it was observed. NaN is unknown.
struct Instant {
  double time = 0;             ///< As Block::time.
  double sidereal_time = NAN;  ///< Local and apparent, in radians.
  double centre_ra = NAN;      ///< The apparent place of a drift scan's centre.
  double centre_dec = NAN;
};

/// A model of J2000 positions as the telescope sees it, without refraction or polar motion.
/// Directions are (minus the hour angle, declination), so that they are fixed to the ground.
class ApparentSky {
 public:
  struct View {
    const SkyModel& model;  ///< What is above the horizon. Valid until the next call.
    Direction centre;
  };

  /// Without `cuts`, every view has all of the components. Only Jones terms need their patches.
  ApparentSky(const SkyModel& model, const Description& file, Warn warn, bool cuts = true,
              bool with_patches = false);

  View seen_at(const Instant& instant, const Field& field);

  /// What the views so far have left out.
  const HorizonRecord& horizon() const { return horizon_; }

 private:
  /// A component's centre, and a point a little way along its major axis.
  struct Place {
    Direction centre, ahead;
  };

  double ut1_lead(const Instant& instant, double sidereal_time_by_utc);
  Direction centre_of(const Field& field, const Instant& instant, const LocalSky& sky);
  void warn_once(bool& warned, const Warning& doubt);

  const SkyModel& model_;
  const Description& file_;
  Warn warn_;
  bool cuts_;
  bool with_patches_;
  std::vector<Place> places_;
  SkyModel seen_;
  HorizonRecord horizon_;
  bool warned_of_ut1_ = false;
  bool warned_of_centre_ = false;
};

}  // namespace skymodel::io
