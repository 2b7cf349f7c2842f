#pragma once

#include "core/methods/plan.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// Runs a plan, on blocks that have just its channels. Each method's tables are filled on first
/// use. Unless `keep_tables`, they are dropped after each segment.
std::unique_ptr<Engine> make_executor(std::shared_ptr<const Sources> sources,
                                      std::shared_ptr<const Plan> plan, double accuracy,
                                      const Cores& cores, bool keep_tables = true);

}  // namespace skymodel::cpu
