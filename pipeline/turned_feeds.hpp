#pragma once

#include <span>

#include "io/visibilities/visibility_file.hpp"

// Feeds at any angle. Stokes I, Q, U and V are predicted, and then mixed row by row.

namespace skymodel::io {

bool has_polarisation(const SkyModel& model);

/// Whether Setup::correlations fail to say what the feeds see of this model.
bool feeds_need_turning(const Description& file, const SkyModel& model);

/// Fills one row's `correlations`, [channel][label], from its `stokes`, [channel][I, Q, U, V].
template <typename Real>
void turn_feeds(const FeedAngles& angles, const std::vector<Correlation>& labels,
                PolConvention convention, const std::complex<Real>* stokes,
                std::span<std::complex<Real>> correlations);

}  // namespace skymodel::io
