#pragma once

#include "engine/planner/planner.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {

/// Makes one plan by a method, and runs it with its own amplitudes and then with others, of either
/// sign and far larger or smaller. `execute(sources, plan)` gives the device's engine.
template <typename Execute>
void expect_new_amplitudes_to_hold(Method method, const CostModel& costs, double accuracy,
                                   Execute execute) {
  Random random(1);
  Problem problem = {.observation = {Direction{1, 0.5},
                                     even_channels(1.3e9, 1e6, 17),
                                     {Correlation::xx, Correlation::yy}},
                     .uvw = random.uvw(3, 100)};
  const Options options = {
      .method = method, .accuracy = accuracy, .typical_uvw = problem.typical_uvw()};
  // A row that sees the total flux, and one beyond any grid.
  problem.uvw.insert(problem.uvw.end(), {0, 0, 0, 3e4, -2e4, 1e3});
  std::vector<Component>& components = problem.model.components;
  while (components.size() < 60) {
    components.push_back({{random.within(0.01), random.within(0.01)}, {1, 0.1}});
  }
  for (std::size_t index = 0; index < 20; ++index) {
    components[index].spectrum = {SpectralLaw::logarithmic, 1.4e9, {-0.7}};
    components[index].shape = {ShapeKind::gaussian, 1e-4, 3e-5};
  }
  components.back().shape = {ShapeKind::disk, 1e-4, 1e-4};

  const auto plan = std::make_shared<const Plan>(make_plan(problem.sources(), options, costs));
  ASSERT_EQ(main_method(*plan), method);
  const auto make = [&, sources = problem.sources()](const Problem& each, double) {
    Sources replaced = sources;
    replaced.brightness = each.sources().brightness;
    replaced.terms = each.sources().terms;
    return execute(replaced, plan);
  };
  expect_contract({"planned", make}, problem, accuracy);
  for (const double scale : {1e6, 1e-6}) {
    for (Component& component : components) {
      component.flux = {scale * random.within(1), scale * random.within(0.5)};
      if (!component.spectrum.terms.empty()) component.spectrum.terms = {random.within(0.7)};
    }
    expect_contract({"replaced", make}, problem, accuracy);
  }
}

}  // namespace skymodel::test
