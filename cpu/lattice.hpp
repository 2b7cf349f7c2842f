#pragma once

#include "core/grid_design.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// The transform of each of an expansion's layers on a design's lattice, as [layer][w][v][u].
template <typename Real>
AlignedArray<Real> tabulate_lattice(const Sources& sources, const Expansion& expansion,
                                    const GridDesign& design, const Cores& cores);

}  // namespace skymodel::cpu
