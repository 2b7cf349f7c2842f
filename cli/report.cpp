#include "cli/report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/polarisation.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "engine/planner.hpp"
#include "pipeline/history.hpp"

namespace skymodel::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string figure(const std::optional<double>& value) {
  return value ? fmt::format("{:.5g}", *value) : "undefined";
}

void describe_fields(const io::Description& file, Report& report) {
  for (const io::Field& field : file.fields) {
    report.line("field", "{}  {}  {} rows", to_string(field),
                field.centre ? to_string(*field.centre)
                             : fmt::format("{} ({})", to_string(field.phasing), field.frame),
                field.rows);
    Json entry = {{"id", field.id}, {"name", field.name}, {"rows", field.rows}};
    entry["frame"] = field.frame;
    entry["ra"] = field.centre ? Json(field.centre->ra / degree) : Json();
    entry["dec"] = field.centre ? Json(field.centre->dec / degree) : Json();
    report.json["fields"].push_back(entry);
  }
}

Report describe_visibilities(const io::Description& file) {
  std::vector<double> frequencies;
  std::vector<std::string_view> products;
  for (const io::Band& band : file.bands) {
    frequencies.insert(frequencies.end(), band.frequencies.begin(), band.frequencies.end());
    for (const Correlation label : band.labels) {
      if (std::ranges::count(products, to_string(label)) == 0) products.push_back(to_string(label));
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(frequencies);
  const std::string units = file.units.empty() ? "uncalib" : file.units;
  std::optional<std::string_view> convention;
  if (file.convention) convention = io::to_string(*file.convention);

  Report report;
  report.json = {{"kind", "visibilities"},         {"format", file.format},
                 {"telescope", file.telescope},    {"rows", file.rows},
                 {"channels", frequencies.size()}, {"windows", file.windows},
                 {"frequency_min", lowest},        {"frequency_max", highest},
                 {"correlations", products},       {"units", units}};
  report.set("pol_convention", convention);
  report.line("format", "{} visibilities, {}", file.format, file.sample_type);
  report.line("telescope", "{}", file.telescope);
  report.line("rows", "{}", file.rows);
  report.line("channels", "{} in {} window{}, {:.7g} to {:.7g} MHz", frequencies.size(),
              file.windows, file.windows == 1 ? "" : "s", lowest / 1e6, highest / 1e6);
  report.line("products", "{}", fmt::join(products, " "));
  report.line("units", "{}, pol convention {}", units, convention.value_or("not stated"));
  describe_fields(file, report);
  report.json["history"] = io::records_in(file.history);
  for (const std::string_view record : io::records_in(file.history)) {
    report.line("history", "{}", record);
  }
  return report;
}

Report describe_model(const io::ModelFile& model) {
  const auto& components = model.sky.components;
  const auto count = [&](auto test) { return std::ranges::count_if(components, test); };
  const auto points = count([](const Component& it) { return it.shape.kind == ShapeKind::point; });
  const auto gaussians =
      count([](const Component& it) { return it.shape.kind == ShapeKind::gaussian; });
  const auto spectra = count([](const Component& it) { return !it.spectrum.terms.empty(); });
  const auto polarised = count([](const Component& it) { return is_polarised(it.flux); });
  const auto absolute = count([](const Component& it) { return it.position.origin.has_value(); });

  Report report;
  report.json = {{"kind", "model"},
                 {"format", model.format},
                 {"components", components.size()},
                 {"points", points},
                 {"gaussians", gaussians},
                 {"flux", io::total_flux(model.sky)},
                 {"fingerprint", io::fingerprint(model.sky)}};
  report.line("format", "{} model", model.format);
  report.line("components", "{}: {} points and {} Gaussians; {} with spectra, {} polarised",
              components.size(), points, gaussians, spectra, polarised);
  report.line("flux", "{:.6g} Jy", io::total_flux(model.sky));
  if (absolute == 0) {
    report.line("positions", "offsets from the data's phase centre");
  } else if (const auto& origin = components.front().position.origin) {
    report.line("positions", "absolute, near {}", to_string(*origin));
  }
  if (model.stated_centre) report.line("made for", "{}", to_string(*model.stated_centre));
  if (model.stated_frequency) report.line("frequency", "{:.7g} MHz", *model.stated_frequency / 1e6);
  if (model.cc_version) {
    report.line("CC version", "{}, of {}", *model.cc_version, fmt::join(model.cc_versions, ", "));
    report.set("cc_version", model.cc_version);
  }
  report.line("fingerprint", "{}", io::fingerprint(model.sky));
  return report;
}

}  // namespace

Report report_operation(const io::Summary& summary, const Arguments& arguments) {
  const Command command = arguments.command;
  Report report;
  report.json = {{"output", summary.output.string()},
                 {"rows", summary.rows},
                 {"components", summary.components},
                 {"terms", summary.terms},
                 {"flux", summary.flux},
                 {"device", summary.device},
                 {"method", to_string(summary.method)},
                 {"pol_convention", io::to_string(summary.pol_convention)}};
  // A whole number, for programs that read it as one.
  if (summary.terms < 0x1p63) report.json["terms"] = static_cast<std::uint64_t>(summary.terms);
  report.set("rms_before", summary.rms_before);
  report.set("rms_after", summary.rms_after);
  report.set("model_scale", summary.model_scale);
  if (arguments.options.verify_rows > 0) report.set("verify_error", summary.verify_error);
  report.json["seconds_total"] = summary.seconds_total;
  report.json["seconds_compute"] = summary.seconds_compute;
  report.json["warnings"] = summary.warnings;

  report.line("model", "{} component{}, {:.6g} Jy", summary.components,
              summary.components == 1 ? "" : "s", summary.flux);
  report.line("data", "{} rows, pol convention {}", summary.rows,
              io::to_string(summary.pol_convention));
  report.line("method", "{} on {}", to_string(summary.method), summary.device);
  report.line("time", "{}, with {} computing {:.3g} terms", duration_text(summary.seconds_total),
              duration_text(summary.seconds_compute), summary.terms);
  if (command == Command::simulate) {
    report.line("rms", "{} Jy, of which noise {}", figure(summary.rms_after),
                figure(summary.rms_before));
  } else {
    report.line("rms", "{} before, {} after", figure(summary.rms_before),
                figure(summary.rms_after));
  }
  if (command == Command::subtract) report.line("model scale", "{}", figure(summary.model_scale));
  if (summary.verify_error) {
    report.line("verified", "error {:.2g} against the reference", *summary.verify_error);
  }
  report.line("written", "{}", summary.output.string());
  return report;
}

Report report_file(const std::filesystem::path& path, const io::ModelOptions& options,
                   Console& console) {
  Report report;
  std::vector<std::string> warnings;
  if (options.format.empty() && io::is_visibility_file(path)) {
    report = describe_visibilities(io::open_visibility_file(path)->description());
  } else {
    const io::ModelFile model = io::read_model_file(path, options);
    report = describe_model(model);
    warnings = model.warnings;
  }
  for (const std::string& warning : warnings) console.message("warning", warning);
  report.json["warnings"] = warnings;
  return report;
}

Report report_devices() {
  Report report;
  for (const DeviceInfo& device : available_devices()) {
    std::vector<std::string_view> methods(device.methods.size());
    std::ranges::transform(device.methods, methods.begin(),
                           [](Method it) { return to_string(it); });
    report.line(device.name, "{}; methods: {}", device.description, fmt::join(methods, ", "));
    report.json["devices"].push_back(
        {{"name", device.name}, {"description", device.description}, {"methods", methods}});
  }
  return report;
}

}  // namespace skymodel::cli
