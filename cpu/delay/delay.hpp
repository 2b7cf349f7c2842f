#pragma once

#include <memory>

#include "core/methods/delay_design.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// A non-uniform FFT from delays to channels for each row and layer, on one run of channels.
std::unique_ptr<Engine> make_delay(const Sources& sources, const Expansion& expansion,
                                   const DelayDesign& design, bool in_float, const Cores& cores);

}  // namespace skymodel::cpu
