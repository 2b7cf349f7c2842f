// Recognises the phase centre in the header of an image. At VLBI's baselines even the 15th digit of
// CRVAL shows in the phases.

#include "core/sky/geometry.hpp"
#include "core/telescope/astrometry.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {

void snap_to_phase_centre(ModelFile& model, const Direction& phase_centre) {
  if (!model.grid || !model.grid->has_origin) return;
  Direction& origin = model.grid->origin;
  const auto is_at = [&](const Direction& direction) {
    // Half a unit in the last place of degrees that are printed to 13 digits.
    constexpr double tolerance = 1.3e-12;
    return origin.frame == phase_centre.frame &&
           angle_from_centre(cosines_of({.origin = origin}, direction)) < tolerance;
  };
  // WSClean turns an ICRS phase centre into J2000 for the header, although its pixels stay about
  // the phase centre.
  if (!is_at(phase_centre) && !is_at(fk5_from_icrs(phase_centre))) return;
  origin = phase_centre;
  for (Image& image : model.sky.images) image.corner.origin = phase_centre;
  for (Component& component : model.sky.components) component.position.origin = phase_centre;
}

}  // namespace skymodel::io
