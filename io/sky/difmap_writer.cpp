#include <cmath>

#include "core/base/units.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::io {

std::string difmap_centre_line(const Direction& centre) {
  return fmt::format("! Center RA: {},  Dec: {} ({}.0)",
                     sexagesimal_text(within_one_turn(centre.ra), hour, ' ', 8),
                     sexagesimal_text(centre.dec, degree, ' ', 8),
                     centre.frame == Frame::j2000 ? 2000 : 1950);
}

Warnings write_difmap(const SkyModel& model, const PutLine& put) {
  put("! Flux (Jy) Radius (mas)  Theta (deg)  Major (mas)  Axial ratio   Phi (deg) T \\");
  put("! Freq (Hz)     SpecIndex");
  for (const Component& component : model.components) {
    const auto& [l, m, origin] = component.position;
    Shape shape = component.shape.kind == ShapeKind::point ? Shape() : component.shape;
    if (shape.minor > shape.major)
      shape = {shape.kind, shape.minor, shape.major, shape.position_angle + pi / 2};
    const auto terms = significant_terms(component.spectrum);
    // ShapeKind is in the order of Difmap's types.
    put(fmt::format("{} {} {} {} {} {} {} {} {}", number_text(component.flux.i),
                    number_text(std::hypot(l, m), milliarcsecond),
                    number_text(std::atan2(l, m), degree), number_text(shape.major, milliarcsecond),
                    number_text(shape.major > 0 ? shape.minor / shape.major : 1),
                    number_text(shape.position_angle, degree), static_cast<int>(shape.kind),
                    number_text(terms.empty() ? 0 : component.spectrum.reference_frequency),
                    number_text(terms.empty() ? 0 : terms[0])));
  }
  return {};
}

}  // namespace skymodel::io
