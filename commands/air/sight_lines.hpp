#pragma once

#include "commands/air/volume.hpp"
#include "io/gains/h5parm.hpp"
#include "pipeline/directions.hpp"

namespace skymodel::commands {

/// From each antenna that has selected rows, to each direction, at each selected time.
class SightLines {
 public:
  /// Throws if an antenna has no place on the Earth, or a line is ever near the horizon.
  SightLines(const io::Selection& selection, std::vector<io::GainDirection> directions);

  /// A table `clock000` for them.
  const io::SolutionSet& set() const { return set_; }
  const io::SolutionAxes& axes() const { return set_.tables.front().axes; }

  /// Of one time.
  std::size_t size() const { return places_.size() * set_.sources.size(); }
  /// [antenna][direction], at one of the axis's times.
  std::vector<Ray> at(double time) const;

  /// East-west and north-south, in metres.
  std::array<double, 2> array_size() const;

 private:
  struct Place {
    double east, north;
    std::array<Vector3, 3> compass;  ///< East, north and up there, on the axes of the ITRF.
  };

  void place_antennas();

  io::SolutionSet set_;
  std::vector<Place> places_;
};

}  // namespace skymodel::commands
