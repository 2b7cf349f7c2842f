#pragma once

#include <vector>

#include "core/sky/sources.hpp"

// A component's spectrum, as the curves that the fast methods evaluate.

namespace skymodel {

/// The lowest and highest frequency at which a curve will be wanted.
struct FrequencyRange {
  double lowest;
  double highest;
};

/// Sets `fluxes` to one curve, or to one for each Stokes parameter if their spectra differ. Their
/// sum is the component's flux. Their terms are appended to `all_terms`.
void brightnesses_of(const Component& component, FrequencyRange range,
                     std::vector<Brightness>& fluxes, std::vector<double>& all_terms);

/// For Sources::shared_bends.
std::vector<double> shared_bends_of(const Sources& sources);

/// For one component at one frequency, where speed does not matter.
Stokes flux_at_frequency(const Component& component, double frequency);

}  // namespace skymodel
