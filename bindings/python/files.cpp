#include "pipeline/files.hpp"

#include "bindings/python/options.hpp"
#include "bindings/python/pieces.hpp"
#include "bindings/python/uvdata.hpp"
#include "commands/report/page_file.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "pipeline/gpu/fallback.hpp"

namespace skymodel::python {

template <>
inline constexpr std::array words<Operation> = {"predict", "subtract", "add", "divide", "peel"};

namespace {

nb::object fields_of(const std::optional<io::PeelSummary>& peel) {
  if (!peel) return nb::none();
  nb::list directions;
  for (const io::PeeledDirection& it : peel->directions) {
    nb::dict direction;
    direction["name"] = text_from(it.name);
    direction["components"] = it.components;
    direction["flux"] = it.flux;
    direction["flux_found"] = it.flux_found;
    direction["subtracted"] = it.subtracted;
    directions.append(direction);
  }
  nb::dict fields;
  fields["solve"] = peel->solve;
  fields["cells"] = peel->cells;
  fields["cells_converged"] = peel->cells_converged;
  fields["directions"] = directions;
  return fields;
}

nb::dict fields_of(const io::Summary& summary) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? nb::none() : nb::object(text_from(text));
  };
  nb::list models;
  for (const auto& [name, fingerprint] : summary.models) {
    nb::dict model;
    model["name"] = text_from(name);
    model["fingerprint"] = fingerprint;
    models.append(model);
  }
  nb::dict fields;
  fields["output"] = summary.output;
  fields["data_column"] = unless_empty(summary.data_column);
  fields["output_column"] = unless_empty(summary.output_column);
  fields["rows"] = summary.rows;
  fields["components"] = summary.components;
  fields["conversions"] = texts_from(summary.conversions);
  fields["terms"] = summary.terms;
  fields["flux"] = summary.flux;
  fields["components_left_out"] = summary.components_left_out;
  fields["flux_left_out"] = summary.flux_left_out;
  fields["components_below_horizon"] = summary.components_below_horizon;
  fields["beam"] = unless_empty(summary.beam);
  fields["flux_beyond_beam"] = summary.flux_beyond_beam;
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
  fields["warning_codes"] = summary.warning_codes;
  fields["models"] = models;
  fields["chi_squared"] = summary.chi_squared;
  fields["scale_applied"] = summary.scale_applied;
  fields["peel"] = fields_of(summary.peel);
  fields["skipped"] = summary.skipped;
  fields["plan"] = texts_from(summary.plan);
  fields["seconds_estimated"] = summary.seconds_estimated;
  return fields;
}

/// A call of an operation, from a _uvdata.Job.
struct Call {
  explicit Call(nb::handle job)
      : operation(value_from<Operation>(job[0], "the verb")),
        paths(nb::cast<io::Paths>(job[1])),
        in_memory(job[2]) {
    const Keywords keywords(nb::cast<nb::dict>(job[4]));
    keywords.read("report", report);
    options = file_options_from(keywords);
    options.command_line = nb::cast<std::string>(job[3]);
  }

  /// Refuses a report that could not be written, and prepares for any other.
  void start_report(const std::filesystem::path& input) {
    if (!report) return;
    io::Paths inputs = paths;
    inputs.push_back(input);
    commands::check_page(*report, inputs, options);
    if (!options.explain) pictures = std::make_shared<commands::ReportData>(options);
  }

  bool has_only_files() const { return in_memory.empty(); }

  /// An empty path stands for a model that is wholly in memory.
  io::Paths named_paths() const {
    return paths.empty() && !has_only_files() ? io::Paths(1) : paths;
  }

  std::vector<io::ModelFile> read_models() const {
    return io::read_model_files(paths, options.model, thread_count(options.compute),
                                in_memory.unpack(options.model));
  }

  /// Version 0.1.0 took an empty model in memory for a UVData, so there it only gets a warning.
  std::vector<io::ModelFile> read_models_for_uvdata() const {
    if (!paths.empty() || options.model.allow_empty) return read_models();
    std::vector<io::ModelFile> models = in_memory.unpack(options.model);
    io::ModelOptions lenient = options.model;
    lenient.allow_empty = std::ranges::none_of(models, io::has_components);
    if (lenient.allow_empty) {
      models.front().warnings.push_back(
          warning("empty-model", "the model has no components, and is taken as zero"));
    }
    return io::read_model_files({}, lenient, 1, std::move(models));
  }

  /// A _uvdata.Outcome.
  nb::tuple outcome(const io::Summary& summary) const {
    if (!report || !pictures || summary.skipped)
      return nb::make_tuple(fields_of(summary), nb::none());
    const auto write = [page = *report, force = options.force, call = options.command_line,
                        data = pictures, summary](const std::string& title, const std::string& text,
                                                  const std::vector<std::string>& warnings) {
      const nb::gil_scoped_release working;
      commands::RunDetails details = {title, call, text, summary};
      details.summary.warnings = warnings;  // With Python's names for the options.
      commands::write_page(page, force, details, *data);
    };
    return nb::make_tuple(fields_of(summary), nb::cpp_function(write));
  }

  Operation operation;
  io::Paths paths;
  PackedPieces in_memory;  ///< It adds to the files.
  io::FileOptions options;
  std::optional<std::filesystem::path> report;
  std::shared_ptr<commands::ReportData> pictures;
};

nb::tuple apply_to_file(const std::filesystem::path& input, nb::handle job) {
  Call call(job);
  return call.outcome(without_gil([&] {
    call.start_report(input);
    // Files alone are read once the input is open, so that a wrong input is refused at once.
    const auto models = call.has_only_files() ? std::vector<io::ModelFile>() : call.read_models();
    const io::ListMember already_read = {models};
    return io::apply(call.operation, input, call.named_paths(), call.options, io::one_rank(),
                     call.pictures.get(), models.empty() ? nullptr : &already_read)
        .summary;
  }));
}

/// `parts` are those of a Uvdata, and then a function that puts its samples back as they were.
nb::tuple apply_to_uvdata(nb::handle parts, nb::handle job) {
  const Stopwatch stopwatch;
  const Uvdata uvdata = {nb::cast<std::filesystem::path>(parts[0]), samples_from(parts[1]),
                         view_from<std::uint8_t, 3>(parts[2]), view_from<float, 3>(parts[3])};
  Call call(job);
  std::vector<std::string> history;
  io::Summary summary = without_gil([&] {
    io::check_options(call.operation, uvdata.header, call.named_paths(), call.options);
    call.start_report(uvdata.header);
    bool again = false;
    const auto attempt = [&](const io::FileOptions& options) {
      if (std::exchange(again, true)) {
        const nb::gil_scoped_acquire gil;
        parts[4]();
      }
      return apply_to(uvdata, call.operation, call.read_models_for_uvdata(), options,
                      call.pictures.get(), history);
    };
    return io::with_cpu_fallback(call.options, attempt).summary;
  });
  summary.seconds_total = stopwatch.seconds();
  return nb::make_tuple(call.outcome(summary), texts_from(history));
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("apply_to_file", apply_to_file);
  module.def("apply_to_uvdata", apply_to_uvdata);
}

}  // namespace skymodel::python
