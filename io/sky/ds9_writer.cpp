// An overlay for DS9 or CARTA: a cross for each point, and an ellipse for each other shape.

#include <algorithm>

#include "core/base/units.hpp"
#include "io/sky/writers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

Warnings write_ds9(const SkyModel& model, const PutLine& put) {
  put("# Region file format: DS9 version 4.1");
  put("fk5");
  for (const Component& component : model.components) {
    const Shape& shape = component.shape;
    const std::string centre = fmt::format("{:.11f},{:.11f}", positive_ra(component) / degree,
                                           component.position.origin.value().dec / degree);
    // DS9 takes half widths, and an angle from the west. Other programs refuse a width of zero.
    const double longer = shape.kind == ShapeKind::point ? 0 : std::max(shape.major, shape.minor);
    const auto half = [&](double width) { return std::max(width, longer / 100) / 2 / arcsecond; };
    std::string line = longer == 0 ? fmt::format("point({}) # point=cross", centre)
                                   : fmt::format("ellipse({},{:.9f}\",{:.9f}\",{:.6f}) #", centre,
                                                 half(shape.major), half(shape.minor),
                                                 shape.position_angle / degree + 90);
    line += component.flux.i < 0 ? " color=red" : " color=green";
    std::string label = component.name;
    std::ranges::replace_if(
        label,
        [](char c) {
          return contains("{};\\", {&c, 1});
        },
        '_');
    put(label.empty() ? line : fmt::format("{} text={{{}}}", line, label));
  }
  return {};
}

}  // namespace skymodel::io
