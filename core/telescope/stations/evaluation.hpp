#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/telescope/beams/pointing.hpp"
#include "core/telescope/jones.hpp"
#include "core/telescope/stations/station.hpp"

namespace skymodel {

/// The factors of a station's response that count.
struct StationFactors {
  bool operator==(const StationFactors&) const = default;

  bool array = true;
  bool element = true;
};

/// A JonesTerm::Request, on the axes of the ITRF.
struct StationRequest {
  /// The fields whose responses are added for an antenna.
  std::span<const AntennaField> fields_of(std::size_t index) const {
    const std::span<const AntennaField> all = array.stations[antennas[index]];
    return factors.array ? all : all.first(1);
  }

  const StationArray& array;
  StationFactors factors;
  std::span<const std::int32_t> antennas;
  std::span<const double> frequencies;
  std::span<const Triad> directions;
  Vector3 array_pointing, tile_pointing;
  /// If there are any, [antenna][frequency]: they multiply the responses from the left.
  std::span<const Jones> left = {};
};

/// One value at a time, in double, as the definitions have it.
void evaluate_plainly(const StationRequest& request, const JonesTerm::Table& table);

/// The error that vectors of float and of double reach, as a share of the beam's peak.
inline constexpr double station_error_in_float = 2e-7;
inline constexpr double station_error_in_double = 1e-13;

/// Those that this processor can run, fastest first.
std::vector<const StationKernelTable*> station_kernel_tables();

void evaluate_in_vectors(const StationRequest& request, const JonesTerm::Table& table,
                         double tolerance, const StationKernelTable& kernels);

}  // namespace skymodel
