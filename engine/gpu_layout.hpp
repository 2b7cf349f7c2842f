#pragma once

#include "engine/layout.hpp"

namespace skymodel {

/// As lay_out for all the channels, but with a GPU's costs and its errors in float. Without cuFFT
/// no part is for `delay` or has a grid.
Layout lay_out_for_gpu(const Sources& sources, const Options& options, bool has_fft = true);

/// For each of a job's rows, with the transform spread over them.
double gpu_grid_seconds(const GridChoice& grid, std::size_t channels, int layers, std::size_t rows);

}  // namespace skymodel
