#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "skymodel/jones.hpp"

namespace skymodel {

/// Gains in cells of time and frequency. Set fields by name: later versions add more at the end.
struct Gains {
  /// [time][frequency][antenna][facet][element]. There is one element for a number, two for a
  /// diagonal, or four for a matrix row by row. One time, frequency or antenna holds for all.
  View<const std::complex<double>, 5> values = {};
  /// The centres of the cells, as Modified Julian Dates in UTC and in Hz. Only an axis with several
  /// cells needs them.
  std::vector<double> times = {};
  std::vector<double> frequencies = {};
  /// With none, the gains are the same in every direction.
  std::vector<Facet> facets = {};
  bool circular = false;  ///< As in JonesTerm::Properties.
};

/// A term for Observation::jones, with a copy of the values. A sample gets the nearest cell's
/// gains, and one that is more than a cell's spacing beyond the first or the last is an error.
std::shared_ptr<const JonesTerm> jones_term_of(const Gains& gains);

}  // namespace skymodel
