#pragma once

#include <filesystem>

#include "core/telescope/stations/station.hpp"

namespace skymodel::io {

/// Reads EveryBeam's fit to LOFAR's low-band or high-band dipole. If `folder` is empty, the file is
/// looked for in $EVERYBEAM_DATADIR, or else where EveryBeam is installed.
HamakerFit read_hamaker_fit(const std::filesystem::path& folder, bool low_band);

}  // namespace skymodel::io
