#pragma once

#include <vector>

#include "skymodel/files.hpp"
#include "skymodel/sky_model.hpp"

// Spectra and shapes as catalogues give them. A frequency of zero or NaN is one that is not stated.

namespace skymodel::io {

/// The stated frequency, or else the option's. Throws if there is neither.
double reference_frequency(double stated, const ModelOptions& options, std::string_view needed_by);

/// x^(c0 + c1 ln x + ...). The default index takes the place of no terms, and of a c0 of NaN.
Spectrum logarithmic_spectrum(std::vector<double> terms, double frequency,
                              const ModelOptions& options);

/// The entries may come in any order. The component's own flux becomes that of the middle one.
void set_listed_fluxes(Component& component, FluxList list);

/// For a component whose Q and U are those at `frequency`.
void set_rotation_measure(Component& component, double rotation_measure, double frequency,
                          const ModelOptions& options);

/// A point if both axes are zero, or both NaN.
Shape gaussian_or_point(double major, double minor, double position_angle);

}  // namespace skymodel::io
