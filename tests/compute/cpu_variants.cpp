#include "cpu/direct.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {

std::vector<Variant> fast_variants() {
  std::vector<Variant> variants;
  for (const cpu::Isa& isa : cpu::available_isas()) {
    variants.push_back(
        {std::string("direct_").append(isa.name), [&isa](const Problem& problem, double accuracy) {
           return std::make_unique<cpu::Direct>(problem.sources(), accuracy, 2, isa);
         }});
  }
  return variants;
}

}  // namespace skymodel::test
