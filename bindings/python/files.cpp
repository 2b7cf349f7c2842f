#include "bindings/python/arrays.hpp"
#include "bindings/python/options.hpp"
#include "bindings/python/uvdata.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "io/sky/selection/selection.hpp"

namespace skymodel::python {

template <>
inline constexpr std::array words<Operation> = {"predict", "subtract", "add"};
template <>
inline constexpr std::array words<io::Selector::By> = {
    "name", "patch", "cone", "region", "min_flux", "brightest", "flux_fraction"};

namespace {

io::FileOptions file_options_from(nb::dict given, nb::handle warn) {
  const Keywords keywords(std::move(given));
  io::FileOptions options = {.model = model_options_from(keywords),
                             .compute = options_from(keywords),
                             .on_warning = [warn](const std::string& text) {
                               const nb::gil_scoped_acquire calling;
                               warn(text_from(text));
                             }};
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
  if (const nb::object word = keywords.take("pol_convention"); !word.is_none()) {
    options.pol_convention = value_from<PolConvention>(word, "pol_convention");
  }
  for (const nb::handle selector : keywords.take("selectors")) {
    options.selectors.push_back({value_from<io::Selector::By>(selector[0], "a selector"),
                                 value_from<std::string>(selector[1], "a selector's value"),
                                 nb::cast<bool>(selector[2])});
  }
  keywords.require_all_read();
  return options;
}

nb::dict fields_of(const io::Summary& summary) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? nb::none() : nb::object(text_from(text));
  };
  nb::dict fields;
  fields["output"] = summary.output;
  fields["data_column"] = unless_empty(summary.data_column);
  fields["output_column"] = unless_empty(summary.output_column);
  fields["rows"] = summary.rows;
  fields["components"] = summary.components;
  fields["terms"] = summary.terms;
  fields["flux"] = summary.flux;
  fields["components_left_out"] = summary.components_left_out;
  fields["flux_left_out"] = summary.flux_left_out;
  fields["components_below_horizon"] = summary.components_below_horizon;
  fields["device"] = summary.device;
  fields["method"] = std::string(to_string(summary.method));
  fields["pol_convention"] = word_for(summary.pol_convention);
  fields["rms_before"] = summary.rms_before;
  fields["rms_after"] = summary.rms_after;
  fields["model_scale"] = summary.model_scale;
  fields["verify_error"] = summary.verify_error;
  fields["verify_samples"] = summary.verify_samples;
  fields["seconds_total"] = summary.seconds_total;
  fields["seconds_compute"] = summary.seconds_compute;
  fields["warnings"] = texts_from(summary.warnings);
  return fields;
}

nb::dict apply_to_file(nb::handle verb, const std::filesystem::path& input, const io::Paths& models,
                       nb::dict keywords, nb::handle warn) {
  // In the order of Operation.
  constexpr std::array calls = {io::predict, io::subtract, io::add};
  const auto call = calls.at(static_cast<std::size_t>(value_from<Operation>(verb, "the verb")));
  const io::FileOptions options = file_options_from(std::move(keywords), warn);
  return fields_of([&] {
    const nb::gil_scoped_release working;
    return call(input, models, options);
  }());
}

/// `parts` are those of a Uvdata. The model is the sum of `paths` and `packed`.
nb::tuple apply_to_uvdata(nb::handle verb, nb::handle parts, const io::Paths& paths,
                          nb::handle packed, nb::dict keywords, nb::handle warn) {
  const Stopwatch stopwatch;
  const auto operation = value_from<Operation>(verb, "the verb");
  const Uvdata uvdata = {nb::cast<std::filesystem::path>(parts[0]), samples_from(parts[1]),
                         view_from<const std::uint8_t, 3>(parts[2]),
                         view_from<const float, 3>(parts[3])};
  const io::FileOptions options = file_options_from(std::move(keywords), warn);
  validate(options.compute);
  io::validate(options.selectors);
  SkyModel sky = model_from(packed);
  std::vector<std::string> history;
  io::Summary summary;
  {
    const nb::gil_scoped_release working;
    auto models = io::read_model_files(paths, options.model, thread_count(options.compute));
    if (paths.empty() || !sky.components.empty() || !sky.images.empty()) {
      models.push_back({.path = "memory", .sky = std::move(sky)});
    }
    summary = apply_to(uvdata, operation, std::move(models), options, history);
  }
  summary.seconds_total = stopwatch.seconds();
  return nb::make_tuple(fields_of(summary), texts_from(history));
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("apply_to_file", apply_to_file);
  module.def("apply_to_uvdata", apply_to_uvdata);
}

}  // namespace skymodel::python
