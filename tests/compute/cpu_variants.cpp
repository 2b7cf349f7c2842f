#include <fmt/core.h>

#include "engine/mixture.hpp"
#include "engine/planner.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {

const char* const tested_device = "cpu";

std::vector<Variant> fast_variants() {
  std::vector<Variant> variants;
  const auto add = [&](Method method, const cpu::Isa& isa) {
    variants.push_back({fmt::format("{}_{}", to_string(method), isa.name),
                        [=](const Problem& problem, double accuracy) {
                          return std::make_unique<Mixture>(
                              std::make_shared<Sources>(problem.sources()),
                              Options{.method = method, .accuracy = accuracy, .memory = 2 << 20},
                              cpu::Cores{2, isa});
                        }});
    variants.back().repeats = method == Method::automatic || &isa != &cpu::available_isas().front();
    if (variants.back().repeats) variants.back().share = 0.5;
  };
  for (const cpu::Isa& isa : cpu::available_isas()) {
    for (const Method method : {Method::direct, Method::factored, Method::delay, Method::grid})
      add(method, isa);
  }
  add(Method::automatic, cpu::available_isas().front());
  return variants;
}

}  // namespace skymodel::test
