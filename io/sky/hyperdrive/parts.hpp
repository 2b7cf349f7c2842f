#pragma once

#include <cmath>

#include "core/base/fail.hpp"
#include "io/sky/component_parts.hpp"

// What hyperdrive's YAML and FITS lists share.

namespace skymodel::io {

inline ShapeletTerm shapelet_term(double n1, double n2, double value) {
  for (const double order : {n1, n2}) {
    if (std::abs(order) < 1e9 && order == std::floor(order)) continue;
    fail(ErrorKind::input, "a shapelet's order is {}, and not a small whole number", order);
  }
  return {static_cast<int>(n1), static_cast<int>(n2), value};
}

/// Unlike a Gaussian, it lies on the sky.
inline void make_shapelet(Shape& shape, std::vector<ShapeletTerm> terms) {
  shape.kind = ShapeKind::shapelet;
  shape.absolute = true;
  shape.terms = std::make_shared<const std::vector<ShapeletTerm>>(std::move(terms));
}

inline void set_hyperdrive_list(Component& component, FluxList list) {
  if (list.fluxes.size() != 1) return set_listed_fluxes(component, std::move(list));
  constexpr double index_of_one_entry = -0.8;
  component.flux = list.fluxes.front();
  component.spectrum = {SpectralLaw::logarithmic, list.frequencies.front(), {index_of_one_entry}};
}

}  // namespace skymodel::io
