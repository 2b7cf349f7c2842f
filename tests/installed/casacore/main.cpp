// Predicts into one of casacore's arrays.

#include <cstdio>

#include <casacore/casa/Arrays/Cube.h>
#include <casacore/tables/Tables/ArrayColumn.h>
#include <skymodel/skymodel.hpp>

static_assert(__cplusplus == 201703L);

int main() try {
  skymodel::SkyModel model;
  model.components.push_back({{0.25, 0}, {3}});
  skymodel::Observation observation;
  observation.frequencies = {299792458};

  // A quarter of a turn.
  const std::array<double, 3> uvw = {1, 0, 0};
  casacore::Cube<casacore::Complex> data(1, 1, 1);
  skymodel::VisibilityBlock block;
  block.uvw = skymodel::View<const double, 2>(uvw.data(), {1, 3});
  block.data = skymodel::View<casacore::Complex, 3>(data.data(), {1, 1, 1});
  skymodel::Predictor(model, observation).predict(block);
  std::printf("%.3f\n", data(0, 0, 0).imag());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
