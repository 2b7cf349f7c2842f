#pragma once

#include <filesystem>

#include "commands/report/section.hpp"

namespace skymodel::commands {

/// The gains against time, from an H5parm that `peel` wrote. Each direction has any amplitudes,
/// and then the phases.
Section plot_gains(const std::filesystem::path& path);

}  // namespace skymodel::commands
