#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/visibilities/array.hpp"
#include "io/visibilities/schedule.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

enum class SimulationFormat { uvh5, measurement_set };

struct Simulation {
  /// The name of a built-in array, or else the path of a layout.
  std::string array = "y27";
  /// Empty: the origin of the model's first absolute position, or else overhead.
  std::optional<Direction> centre = {};
  double frequency = 1.4e9;  ///< The middle of the band.
  double bandwidth = 128e6;
  std::size_t channels = 64;
  double hours = 4;
  double interval = 120;  ///< In seconds.
  std::vector<Correlation> correlations = {Correlation::xx, Correlation::yy};
  /// The standard deviation of each real and each imaginary part, in Jy.
  double noise = 0;
  std::uint64_t seed = 0;
  Paths models = {};
  SimulationFormat format = SimulationFormat::uvh5;
};

/// Writes the models plus noise to `options.output`.
Summary simulate(const Simulation& simulation, const FileOptions& options);

/// Made-up layouts in the manner of real telescopes.
///   y27         27 antennas on three arms, 11 km across
///   dishes64    a core of 44 and 20 outliers, 7.7 km across
///   stations62  a core of 48 and 14 outliers, 80 km across
std::optional<Array> built_in_array(std::string_view name);

/// Follows the observation's phase centre for `times` integrations, centred on its transit on
/// 2 January 2024. UT1 was then within 10 ms of UTC, so no table of Earth orientation is needed.
Schedule track(Array array, Observation observation, std::size_t times, double interval);

}  // namespace skymodel::io
