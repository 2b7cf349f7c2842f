// Recognises the phase centre in the header of an image. At VLBI's baselines even the 15th digit of
// CRVAL shows in the phases.

#include <array>

#include <erfa.h>
#include <erfam.h>

#include "core/sky/geometry.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {
namespace {

/// WSClean turns an ICRS phase centre into J2000 for the header, by up to 23 mas, although its
/// pixels stay about the phase centre.
Direction with_frame_bias(const Direction& icrs) {
  // NOLINTBEGIN(modernize-avoid-c-arrays): ERFA takes them.
  double bias[3][3];
  double precession[3][3];
  double both[3][3];
  // NOLINTEND(modernize-avoid-c-arrays)
  eraBp00(ERFA_DJ00, 0, bias, precession, both);
  std::array<double, 3> vector{};
  eraS2c(icrs.ra, icrs.dec, vector.data());
  eraRxp(bias, vector.data(), vector.data());
  Direction j2000;
  eraC2s(vector.data(), &j2000.ra, &j2000.dec);
  return j2000;
}

}  // namespace

void snap_to_phase_centre(ModelFile& model, const Direction& phase_centre) {
  if (!model.grid) return;
  Direction& origin = model.grid->origin;
  const auto is_at = [&](const Direction& direction) {
    // Half a unit in the last place of degrees that are printed to 13 digits.
    constexpr double tolerance = 1.3e-12;
    return origin.frame == phase_centre.frame &&
           angle_from_centre(cosines_of({.origin = origin}, direction)) < tolerance;
  };
  if (!is_at(phase_centre) && !is_at(with_frame_bias(phase_centre))) return;
  origin = phase_centre;
  for (Image& image : model.sky.images) image.corner.origin = phase_centre;
  for (Component& component : model.sky.components) component.position.origin = phase_centre;
}

}  // namespace skymodel::io
