#include "bindings/python/model.hpp"
#include "bindings/python/options.hpp"
#include "engine/options.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::python {
namespace {

/// With the options that a file's own rows would settle.
Options plan_options_from(nb::dict given) {
  const Keywords keywords(std::move(given));
  Options options = options_from(keywords);
  keywords.read("expected_rows", options.expected_rows);
  if (const nb::object span = keywords.take("typical_uvw"); !span.is_none()) {
    const auto uvw = view_from<const double, 2>(span);
    for (std::size_t row = 0; row < uvw.shape[0]; ++row) {
      options.typical_uvw.push_back({uvw(row, 0), uvw(row, 1), uvw(row, 2)});
    }
  }
  keywords.require_all_read();
  return options;
}

void make_predictor(Predictor* place, nb::handle packed, nb::handle observed, nb::dict keywords) {
  const PackedModel model(packed);
  const Observation observation = observation_from(observed);
  const Options options = plan_options_from(std::move(keywords));
  const nb::gil_scoped_release working;
  new (place) Predictor(model.unpack(), observation, options);
}

void set_model(Predictor& predictor, nb::handle packed) {
  const PackedModel model(packed);
  const nb::gil_scoped_release working;
  predictor.set_model(model.unpack());
}

template <auto operation>
void apply(const Predictor& predictor, nb::handle given) {
  const VisibilityBlock block = block_from(given);
  const nb::gil_scoped_release working;
  (predictor.*operation)(block);
}

}  // namespace

void bind_predictor(nb::module_& module) {
  nb::class_<Predictor>(module, "Predictor")
      .def("__init__", make_predictor)
      .def("set_model", set_model)
      .def("predict", apply<&Predictor::predict>)
      .def("subtract", apply<&Predictor::subtract>)
      .def("add", apply<&Predictor::add>)
      .def("device", &Predictor::device)
      .def("method", [](const Predictor& it) { return std::string(to_string(it.method())); })
      .def("explain", [](const Predictor& it) { return texts_from(it.explain().steps); })
      .def("warn", [](const Predictor& it) {
        warn_of(io::warnings_from(it.warning_codes(), it.warnings()));
      });
}

}  // namespace skymodel::python
