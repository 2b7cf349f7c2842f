#include "bindings/python/options.hpp"

#include "bindings/python/jones.hpp"
#include "engine/options.hpp"

namespace skymodel::python {

template <>
inline constexpr std::array words<io::Selector::By> = {
    "name", "patch", "cone", "region", "min_flux", "brightest", "flux_fraction"};
template <>
inline constexpr std::array words<io::XFeed> = {"north", "east"};

namespace {

/// Lets Python handle signals, which it does on its main thread alone.
Progress::Callback listening_for_signals(nb::handle callback) {
  const nb::object main = nb::module_::import_("threading").attr("main_thread")();
  return [callback, ident = attribute<unsigned long>(main, "ident")](double done, double total) {
    if (callback.is_none() && PyThread_get_thread_ident() != ident) return;
    const nb::gil_scoped_acquire calling;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!callback.is_none()) callback(done, total);
  };
}

Antenna antenna_from(nb::handle given) {
  const auto [x, y, r, l] = attribute<std::array<double, 4>>(given, "feed_angles");
  return {attribute<std::string>(given, "name"),
          attribute<std::array<double, 3>>(given, "position"),
          attribute<Mount>(given, "mount"),
          attribute<double>(given, "diameter"),
          {x, y, r, l}};
}

}  // namespace

void Keywords::require_all_read() const {
  if (given_.empty()) return;
  const nb::str name = nb::repr(given_.keys()[0]);
  throw WrongType(fmt::format("there is no option {}", name.c_str()));
}

Options options_from(const Keywords& keywords) {
  Options options = {.progress = listening_for_signals(keywords.take("progress"))};
  std::string method = "auto";
  keywords.read("method", method);
  options.method = method_named(method);
  keywords.read("device", options.device);
  keywords.read("accuracy", options.accuracy);
  keywords.read("threads", options.threads);
  keywords.read("memory", options.memory);
  keywords.read("time_smearing", options.time_smearing);
  keywords.read("bandwidth_smearing", options.bandwidth_smearing);
  return options;
}

io::ModelOptions model_options_from(const Keywords& keywords) {
  io::ModelOptions options;
  keywords.read("model_format", options.format);
  keywords.read("cc_version", options.cc_version);
  keywords.read("drop_invalid", options.drop_invalid);
  keywords.read("image_steps", options.image_steps);
  keywords.read("image_order", options.image_order);
  keywords.read("allow_empty", options.allow_empty);
  keywords.read("columns", options.columns);
  keywords.read("ref_freq", options.ref_freq);
  keywords.read("default_index", options.default_index);
  keywords.read("map_unit", options.map_unit);
  keywords.read("map_frame", options.map_frame);
  return options;
}

std::vector<io::Selector> selectors_from(nb::handle listed) {
  std::vector<io::Selector> selectors;
  if (listed.is_none()) return selectors;
  for (const nb::handle selector : listed) {
    selectors.push_back({value_from<io::Selector::By>(selector[0], "a selector"),
                         value_from<std::string>(selector[1], "a selector's value"),
                         nb::cast<bool>(selector[2])});
  }
  return selectors;
}

io::FileOptions file_options_from(const Keywords& keywords) {
  io::FileOptions options = {.model = model_options_from(keywords),
                             .compute = options_from(keywords),
                             .selectors = selectors_from(keywords.take("selectors")),
                             .on_coded_warning = warn};
  options.memory = options.compute.memory;
  keywords.read("output", options.output);
  keywords.read("force", options.force);
  keywords.read("again", options.again);
  keywords.read("in_place", options.in_place);
  keywords.read("field", options.field);
  keywords.read("verify_rows", options.verify_rows);
  keywords.read("windows", options.windows);
  keywords.read("time_range", options.time_range);
  keywords.read("skip_autos", options.skip_autos);
  keywords.read("data_column", options.data_column);
  keywords.read("output_column", options.output_column);
  keywords.read("pol_convention", options.pol_convention);
  keywords.read("explain", options.explain);
  keywords.read("strict", options.strict);
  keywords.read("allow", options.allow);
  keywords.read("skip_done", options.skip_done);
  keywords.read("wait", options.wait);
  keywords.read("fill", options.fill);
  keywords.read("smearing_interval", options.smearing_interval);
  keywords.read("x_feed", options.x_feed);
  keywords.read("horizon", options.horizon);
  keywords.read("beam", options.beams);
  keywords.read("beam_mode", options.beam_mode);
  keywords.read("beam_data", options.beam_data);
  keywords.read("beam_interpolation", options.beam_interpolation);
  keywords.read("beam_flip", options.beam_flip);
  keywords.read("pointing", options.pointing);
  keywords.read("feed_rotation", options.feed_rotation);
  keywords.read("gains", options.gains);
  keywords.read("gain_interpolation", options.gain_interpolation);
  keywords.read("gain_directions", options.gain_directions);
  keywords.read("directions", options.directions);
  keywords.read("write_flags", options.write_flags);
  keywords.read("model_column", options.model_column);
  keywords.read("model_scale", options.model_scale);
  keywords.read("subtract_all", options.subtract_all);
  keywords.read("solve", options.solve);
  keywords.read("solve_times", options.solve_times);
  keywords.read("solve_channels", options.solve_channels);
  keywords.read("solve_uv_range", options.solve_uv_range);
  keywords.read("save_gains", options.save_gains);
  keywords.require_all_read();
  return options;
}

Observation observation_from(nb::handle given) {
  const int sign = attribute<int>(given, "sign");
  if (sign != 1 && sign != -1) fail(ErrorKind::usage, "sign is {}; it must be +1 or -1", sign);
  Observation observation = {
      .frequencies = attribute<std::vector<double>>(given, "frequencies"),
      .pol_convention = attribute<PolConvention>(given, "pol_convention"),
      .channel_widths = attribute<std::vector<double>>(given, "channel_widths"),
      .tracking = attribute<Tracking>(given, "tracking"),
      .sign = sign > 0 ? PhaseSign::plus : PhaseSign::minus};
  observation.correlations.clear();
  for (const nb::handle name : given.attr("correlations")) {
    observation.correlations.push_back(value_from<Correlation>(name, "a correlation"));
  }
  for (const nb::handle antenna : given.attr("antennas")) {
    observation.antennas.push_back(antenna_from(antenna));
  }
  for (const nb::handle term : given.attr("jones"))
    observation.jones.push_back(jones_term_from(term));
  if (!given.attr("phase_centre").is_none()) {
    const auto [ra, dec] = attribute<std::array<double, 2>>(given, "phase_centre");
    observation.phase_centre = {ra, dec, attribute<Frame>(given, "frame")};
  }
  return observation;
}

}  // namespace skymodel::python
