#pragma once

#include <memory>

#include "cpu/isa.hpp"

namespace skymodel::cpu {

std::shared_ptr<const JonesSum> make_jones_sum(const Cores& cores);

}  // namespace skymodel::cpu
