#pragma once

#include "io/visibilities/schedule.hpp"

namespace skymodel::io {

/// Follows the observation's phase centre for `times` integrations, centred on its transit on
/// 2 January 2024. UT1 was then within 10 ms of UTC, so no table of Earth orientation is needed.
Schedule track(Array array, Observation observation, std::size_t times, double interval);

}  // namespace skymodel::io
