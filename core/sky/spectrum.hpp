#pragma once

#include <vector>

#include "skymodel/sky_model.hpp"

namespace skymodel {

/// How far from an entry, in Hz, a list with no interpolation is still defined.
inline constexpr double list_tolerance = 1;

/// A list of power laws takes an entry's own ratios of Q, U and V from this far below it, in Hz.
inline constexpr double entry_tolerance = 1e-3;

/// Whether the flux varies within the band, apart from Faraday rotation.
inline bool has_curve(const Spectrum& spectrum) {
  return !spectrum.terms.empty() || spectrum.list || spectrum.polarised_terms;
}

inline const std::vector<double>& terms_of(const Spectrum& spectrum, StokesParameter parameter) {
  if (!spectrum.polarised_terms || parameter == StokesParameter::i) return spectrum.terms;
  return (*spectrum.polarised_terms)[static_cast<std::size_t>(parameter) - 1];
}

}  // namespace skymodel
