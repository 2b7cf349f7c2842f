#pragma once

#include "commands/air/weather.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::commands {

struct AirRequest {
  Weather weather = {};
  std::filesystem::path screen = {};
};

struct AirSummary {
  std::size_t times = 0;
  std::size_t antennas = 0;
  std::size_t directions = 0;
  std::int64_t steps = 0;
  /// Of the difference between two antennas, over all pairs, directions and times. In seconds.
  double delay_rms = 0;
  std::string device = {};
  double seconds_total = 0;
  std::vector<std::string> warnings = {};
  std::vector<std::string> warning_codes = {};
};

/// Writes to `options.output` the delay through moving air, for each of the input's antennas and
/// times and each of the models' patches. Every rank calls this, and the root gets the summary.
AirSummary write_air(const std::filesystem::path& input, const io::Paths& models,
                     const AirRequest& request, const io::FileOptions& options,
                     io::Ranks& ranks = io::one_rank());

}  // namespace skymodel::commands
