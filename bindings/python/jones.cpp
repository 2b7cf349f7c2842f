#include "bindings/python/jones.hpp"

#include "bindings/python/arrays.hpp"
#include "skymodel/gains.hpp"

namespace skymodel::python {
namespace {

std::vector<Facet> facets_from(nb::handle listed) {
  std::vector<Facet> facets;
  for (const nb::handle facet : listed) {
    const Direction direction = {nb::cast<double>(facet[0]), nb::cast<double>(facet[1]),
                                 value_from<Frame>(facet[2], "the frame")};
    facets.push_back({direction, value_from<std::vector<std::string>>(facet[3], "patches")});
  }
  return facets;
}

HeldTerm gains_from(nb::handle values, nb::handle times, nb::handle frequencies, nb::handle facets,
                    bool circular) {
  return {jones_term_of(
      {view_from<const std::complex<double>, 5>(values), nb::cast<std::vector<double>>(times),
       nb::cast<std::vector<double>>(frequencies), facets_from(facets), circular})};
}

class PythonTerm : public JonesTerm {
 public:
  explicit PythonTerm(nb::handle checked)
      : checked_(checked),
        properties_{attribute<bool>(checked, "scalar"),
                    attribute<bool>(checked, "same_for_all_antennas"),
                    attribute<bool>(checked, "constant_in_time"),
                    attribute<bool>(checked, "circular"),
                    attribute<std::vector<double>>(checked, "frequency_breaks"),
                    facets_from(checked.attr("facets"))} {}

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    const nb::gil_scoped_acquire calling;
    const nb::object span = checked_.attr("values")(
        request.time, bytes_of(request.antennas), bytes_of(request.directions),
        bytes_of(request.frequencies), request.tolerance);
    const auto [antennas, frequencies, elements, directions] = table.shape;
    std::copy_n(view_from<const std::complex<double>, 4>(span).data,
                antennas * frequencies * elements * directions, table.data);
  }

 private:
  nb::handle checked_;
  Properties properties_;
};

}  // namespace

std::shared_ptr<const JonesTerm> jones_term_from(nb::handle given) {
  if (nb::isinstance<HeldTerm>(given)) return nb::cast<const HeldTerm&>(given).term;
  return std::make_shared<PythonTerm>(given);
}

void bind_jones(nb::module_& module) {
  const nb::class_<HeldTerm> opaque(module, "Beam");
  module.def("gains", gains_from);
}

}  // namespace skymodel::python
