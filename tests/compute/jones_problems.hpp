#pragma once

#include "tests/compute/engines.hpp"

namespace skymodel::test {

/// A made-up beam with nulls, sidelobes and a horizon. Each antenna is a ring of elements, behind a
/// pair of dipoles that leak.
class RingBeam : public JonesTerm {
 public:
  struct Design {
    Properties properties = {};
    Direction pointing = {};
    double radius = 10;  ///< In metres.
    /// The response has a step here. Only `properties` can tell a plan so.
    double step_frequency = 0;
  };

  explicit RingBeam(Design design) : design_(std::move(design)) {}

  Properties properties() const override { return design_.properties; }
  void evaluate(const Request& request, const Table& table) const override;

 private:
  Design design_;
};

/// Rows between three antennas, under one beam.
Problem under_beam(RingBeam::Design design, std::size_t channels, std::size_t rows = 9);

/// Unpolarised points, within `size` of the phase centre.
void add_field(Problem& problem, int count, double size, double flux = 1);

/// With baselines between a few antennas, at a few times that come in no order.
Problem random_jones_problem(unsigned seed);

}  // namespace skymodel::test
