#pragma once

#include "core/methods/plan.hpp"
#include "cpu/isa.hpp"
#include "cpu/work.hpp"

// The four methods, each in the folder of its name. Each fills its tables from the sources'
// amplitudes, for a part of a plan.

namespace skymodel::cpu {

/// One vectorised sin/cos per term, with tiles of rows and channels shared among threads.
std::unique_ptr<RowSum> make_direct(std::shared_ptr<const Sources> sources, double accuracy,
                                    const Cores& cores);

/// Two multiply-adds for each term of each layer, on one run of channels.
std::unique_ptr<RowSum> make_factored(const Sources& sources, const Part& part, const Cores& cores);

/// A non-uniform FFT from delays to channels for each row and layer, on one run of channels.
std::unique_ptr<RowSum> make_delay(const Sources& sources, const Part& part, const Cores& cores);

/// Transforms the points on to a grid, and degrids each row. Null if that was cancelled.
std::unique_ptr<RowSum> make_grid(const Sources& sources, const Part& part, const Cores& cores,
                                  Progress& progress);

}  // namespace skymodel::cpu
