#pragma once

#include <memory>

#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// Two multiply-adds for each term of each layer, on one run of channels.
std::unique_ptr<Engine> make_factored(const Sources& sources, const Expansion& expansion,
                                      bool in_float, const Cores& cores);

}  // namespace skymodel::cpu
