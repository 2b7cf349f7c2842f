#pragma once

#include <memory>

#include "core/grid_design.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// Tabulates the transform of some points once, and interpolates it for each visibility of one run.
std::unique_ptr<Engine> make_grid(const Sources& sources, const Expansion& expansion,
                                  const GridDesign& design, bool in_float, const Cores& cores);

}  // namespace skymodel::cpu
