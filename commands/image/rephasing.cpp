#include "commands/image/rephasing.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "pipeline/selection/fields.hpp"

namespace skymodel::commands {

Rephasing::Rephasing(const io::Field& field, const Direction& centre) {
  if (!field.centre) {
    fail(ErrorKind::unsupported,
         "--centre needs a fixed phase centre in J2000, ICRS or B1950, and field {} has none",
         to_string(field));
  }
  if (field.centre->frame != centre.frame) {
    fail(ErrorKind::usage, "--centre is in {0} and the data are in {1}; give it as RA,DEC,{1}",
         to_string(centre.frame), to_string(field.centre->frame));
  }
  centre_ = cosines_of({.origin = centre}, field.centre);
  compass_ = compass_at({.origin = centre}, *field.centre);
}

Baseline Rephasing::turned(const Baseline& row) const {
  return {SkyBox::along(compass_.east, row), SkyBox::along(compass_.north, row),
          row.w + extra_path(row)};
}

}  // namespace skymodel::commands
