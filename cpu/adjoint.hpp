#pragma once

#include "core/imaging.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// The transpose of the grid method, in double. Threads own stripes of the lattice and rows of the
/// image, so the result does not depend on their number.
void add_adjoint(const AdjointJob& job, const Cores& cores, Progress& progress);

}  // namespace skymodel::cpu
