#pragma once

#include <filesystem>

#include "commands/drawing/plot.hpp"

namespace skymodel::commands {

struct GainPlots {
  std::vector<Plot> plots;         ///< For each direction, any amplitudes and then the phases.
  std::vector<std::string> notes;  ///< What they show, in sentences.
};

/// The gains against time, from an H5parm that `peel` wrote.
GainPlots plot_gains(const std::filesystem::path& path);

}  // namespace skymodel::commands
