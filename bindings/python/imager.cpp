#include "skymodel/imager.hpp"

#include "bindings/python/model.hpp"
#include "bindings/python/options.hpp"

namespace skymodel::python {
namespace {

void make_imager(Imager* place, nb::handle packed, nb::handle observed, nb::dict given) {
  const PackedModel frame(packed);
  const Observation observation = observation_from(observed);
  const Keywords keywords(std::move(given));
  const Options options = options_from(keywords);
  keywords.require_all_read();
  const nb::gil_scoped_release working;
  new (place) Imager(frame.unpack().images.at(0), observation, options);
}

template <auto add>
double add_to(const Imager& imager, nb::handle given, nb::handle span) {
  const VisibilityBlock block = block_from(given);
  const auto pixels = view_from<double, 2>(span);
  const nb::gil_scoped_release working;
  return (imager.*add)(block, pixels);
}

}  // namespace

void bind_imager(nb::module_& module) {
  nb::class_<Imager>(module, "Imager")
      .def("__init__", make_imager)
      .def("add_dirty", add_to<&Imager::add_dirty>)
      .def("add_psf", add_to<&Imager::add_psf>);
}

}  // namespace skymodel::python
