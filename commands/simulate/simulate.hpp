#pragma once

#include <cstdint>

#include "skymodel/files.hpp"

namespace skymodel::io {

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
};

/// Writes the models plus noise to `options.output`, as UVH5.
Summary simulate(const Simulation& simulation, const FileOptions& options);

}  // namespace skymodel::io
