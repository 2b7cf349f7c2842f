#pragma once

#include <string>
#include <vector>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// Which antennas have which beam.
struct BeamChoice {
  /// As they were typed, without their antennas, and with "auto" replaced. Each is used.
  std::vector<std::string> beams;
  /// An index into `beams` for each of padded_antennas().
  std::vector<std::size_t> of_antenna;
};

/// From each --beam. There must be at least one.
BeamChoice choose_beams(const std::vector<std::string>& texts, const Description& file);

}  // namespace skymodel::io
