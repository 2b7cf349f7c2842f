#pragma once

#include "engine/layout.hpp"

namespace skymodel {

/// As lay_out for all the channels, but with a GPU's costs and its errors in float. Without cuFFT
/// no part is for `delay`.
Layout lay_out_for_gpu(const Sources& sources, const Options& options, bool has_fft = true);

}  // namespace skymodel
