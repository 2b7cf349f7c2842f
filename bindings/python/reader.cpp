#include "skymodel/reader.hpp"

#include <nanobind/ndarray.h>

#include "bindings/python/jones.hpp"
#include "bindings/python/options.hpp"

namespace skymodel::python {
namespace {

template <typename T, std::size_t Rank>
nb::object copy_of(const View<T, Rank>& view) {
  std::array<std::int64_t, Rank> strides = {};
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    strides[axis] = view.strides[axis] / static_cast<std::int64_t>(sizeof(T));
  }
  return nb::ndarray<nb::numpy, T>(view.data, Rank, view.shape.data(), {}, strides.data())
      .cast(nb::rv_policy::copy);
}

nb::list fields_of(const std::vector<Antenna>& antennas) {
  nb::list list;
  for (const Antenna& antenna : antennas) {
    const auto [x, y, r, l] = antenna.feed_angles;
    nb::dict fields;
    fields["name"] = text_from(antenna.name);
    fields["position"] = nb::tuple(nb::cast(antenna.position));
    fields["mount"] = word_for(antenna.mount);
    fields["diameter"] = antenna.diameter;
    fields["feed_angles"] = nb::make_tuple(x, y, r, l);
    list.append(fields);
  }
  return list;
}

nb::dict fields_of(const Observation& observation) {
  nb::list correlations;
  for (const Correlation each : observation.correlations) correlations.append(word_for(each));
  nb::dict fields;
  fields["frequencies"] = observation.frequencies;
  fields["correlations"] = correlations;
  if (const auto& centre = observation.phase_centre) {
    fields["phase_centre"] = nb::make_tuple(centre->ra, centre->dec);
    fields["frame"] = word_for(centre->frame);
  }
  fields["channel_widths"] = observation.channel_widths;
  fields["pol_convention"] = word_for(observation.pol_convention);
  fields["tracking"] = word_for(observation.tracking);
  fields["antennas"] = fields_of(observation.antennas);
  return fields;
}

nb::dict fields_of(const io::FileBlock& block) {
  const auto copy = [](const auto& view) { return copy_of(view); };
  const std::vector<std::int64_t> rows(block.rows.begin(), block.rows.end());
  nb::dict fields;
  fields["observation"] = block.observation;
  fields["uvw"] = std::visit(copy, block.uvw);
  fields["data"] = std::visit(copy, block.data);
  fields["flags"] = copy(block.flags.value());
  fields["weights"] = copy(block.weights.value());
  fields["times"] = copy(block.times.value());
  fields["intervals"] = copy(block.intervals.value());
  fields["antenna1"] = copy(block.antenna1.value());
  fields["antenna2"] = copy(block.antenna2.value());
  fields["first_channel"] = block.first_channel;
  fields["field"] = block.field;
  fields["rows"] = copy(View<const std::int64_t, 1>(rows.data(), {rows.size()}));
  return fields;
}

/// For each observation.
nb::list jones_of(const io::Reader& reader) {
  nb::list all;
  for (const Observation& observation : reader.observations()) {
    nb::list terms;
    for (const auto& term : observation.jones) terms.append(HeldTerm{term});
    all.append(terms);
  }
  return all;
}

void make_reader(io::Reader* place, const std::filesystem::path& path, nb::dict given, bool warns) {
  const Keywords keywords(std::move(given));
  io::FileOptions options = file_options_from(keywords);
  if (!warns) options.on_coded_warning = {};
  const nb::gil_scoped_release working;
  new (place) io::Reader(path, options);
}

nb::object next_block(io::Reader& reader) {
  const io::FileBlock* const block = without_gil([&] { return reader.next(); });
  return block != nullptr ? nb::object(fields_of(*block)) : nb::none();
}

}  // namespace

void bind_reader(nb::module_& module) {
  nb::class_<io::Reader>(module, "Reader")
      .def("__init__", make_reader)
      .def("observations",
           [](const io::Reader& reader) {
             nb::list list;
             for (const Observation& each : reader.observations()) list.append(fields_of(each));
             return list;
           })
      .def("jones", jones_of)
      .def("antennas", [](const io::Reader& reader) { return fields_of(reader.antennas()); })
      .def("typical_uvw", &io::Reader::typical_uvw)
      .def("next", next_block);
}

}  // namespace skymodel::python
