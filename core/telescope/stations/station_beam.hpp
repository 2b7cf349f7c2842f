#pragma once

#include <memory>
#include <optional>

#include "core/telescope/stations/evaluation.hpp"

namespace skymodel {

/// The data were multiplied by the inverse of these factors of the beam, in this direction.
struct BeamCorrection {
  StationFactors factors;
  Direction direction;
};

struct StationBeamOptions {
  StationFactors factors = {};
  EarthOrientation::Axes axes = {};  ///< Of the requests' directions.
  /// What the delays follow. Empty if they are only the elements' own.
  std::optional<Pointing> array_pointing = {};
  std::optional<Pointing> tile_pointing = {};
  /// Of its factors, only those count that the beam has too.
  std::optional<BeamCorrection> correction = {};
  bool feeds_swapped = false;  ///< The second dipole is X.
};

/// A direction in its own frame, which need not be that of `axes`.
Pointing pointing_towards(const Direction& direction, EarthOrientation::Axes axes);

/// The beams of an aperture array, with the parallactic rotation. Every station needs a field. An
/// antenna that is not listed is taken to be like the first.
std::shared_ptr<const JonesTerm> station_beam(std::shared_ptr<const StationArray> array,
                                              const StationBeamOptions& options);

}  // namespace skymodel
