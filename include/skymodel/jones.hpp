#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "skymodel/sky_model.hpp"
#include "skymodel/visibility_block.hpp"

namespace skymodel {

/// A part of the sky that has one Jones matrix for each antenna.
struct Facet {
  Direction direction = {};
  /// It takes the components of these patches. Whatever no facet names, and each pixel, goes to the
  /// nearest of the facets that name none.
  std::vector<std::string> patches = {};
};

/// A beam, a gain or any other response of the antennas. A component of brightness B adds
/// J_p B J_q^H, times its usual phase, to the row whose first antenna is p and second is q.
class JonesTerm {
 public:
  /// What a plan may rely on. Set fields by name: later versions add more at the end.
  struct Properties {
    bool scalar = false;  ///< Each matrix is a number times the identity.
    bool same_for_all_antennas = false;
    bool constant_in_time = false;
    /// The matrices act on R and L. Otherwise they act on X and Y, which are north and east.
    bool circular = false;
    /// Frequencies where the term has a step or a corner. Between them it is sampled, not evaluated
    /// at every channel, so a feature that is only a few channels wide needs a break on each side.
    std::vector<double> frequency_breaks = {};
    /// With none, each component is evaluated in its own direction. With some, every request is
    /// for all of these directions, in order.
    std::vector<Facet> facets = {};
  };

  struct Request {
    double time = 0;                          ///< A Modified Julian Date in UTC.
    std::vector<std::int32_t> antennas = {};  ///< Indices into Observation::antennas.
    /// (cos dec cos ra, cos dec sin ra, sin dec), in the frame of the phase centre.
    std::vector<std::array<double, 3>> directions = {};
    std::vector<double> frequencies = {};
    /// The rms error that the values may have, as a share of the term's peak.
    double tolerance = 0;
  };

  /// [antenna][frequency][element][direction], with no gaps. The elements are the matrix's four,
  /// row by row, or one for a scalar.
  using Table = View<std::complex<double>, 4>;

  virtual ~JonesTerm() = default;

  virtual Properties properties() const = 0;
  /// Several threads may call this at once. An exception reaches the caller of the Predictor.
  virtual void evaluate(const Request& request, const Table& table) const = 0;
};

using JonesTerms = std::vector<std::shared_ptr<const JonesTerm>>;

}  // namespace skymodel
