#include "cli/info.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/polarisation.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "pipeline/history.hpp"

namespace skymodel::cli {
namespace {

void describe_fields(const io::Description& file, Report& report) {
  std::size_t index = 0;
  for (const io::Field& field : file.fields) {
    report.line("field", "{}  {}  {} rows", to_string(field),
                field.centre ? to_string(*field.centre)
                             : fmt::format("{} ({})", to_string(field.phasing), field.frame),
                field.rows);
    const std::string key = fmt::format("fields/{}/", index++);
    report.set(key + "id", field.id);
    report.set(key + "name", field.name);
    report.set(key + "rows", field.rows);
    report.set(key + "frame", field.frame);
    report.set(key + "ra", field.centre ? field.centre->ra / degree : Report::Value());
    report.set(key + "dec", field.centre ? field.centre->dec / degree : Report::Value());
  }
}

Report describe_visibilities(const io::Description& file) {
  std::vector<double> frequencies;
  std::vector<std::string> products;
  for (const io::Band& band : file.bands) {
    frequencies.insert(frequencies.end(), band.frequencies.begin(), band.frequencies.end());
    for (const Correlation label : band.labels) {
      if (std::ranges::count(products, to_string(label)) == 0)
        products.emplace_back(to_string(label));
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(frequencies);
  const std::string units = file.units.empty() ? "uncalib" : file.units;
  std::optional<std::string> convention;
  if (file.convention) convention = io::to_string(*file.convention);

  Report report;
  report.set("kind", "visibilities");
  report.set("format", file.format);
  report.set("telescope", file.telescope);
  report.set("rows", file.rows);
  report.set("channels", frequencies.size());
  report.set("windows", file.windows);
  report.set("frequency_min", lowest);
  report.set("frequency_max", highest);
  report.set("correlations", products);
  report.set("units", units);
  report.set("pol_convention", convention);
  report.line("format", "{} visibilities, {}", file.format, file.sample_type);
  report.line("telescope", "{}", file.telescope);
  report.line("rows", "{}", file.rows);
  report.line("channels", "{} in {}, {:.7g} to {:.7g} MHz", frequencies.size(),
              counted(file.windows, "window"), lowest / 1e6, highest / 1e6);
  report.line("products", "{}", fmt::join(products, " "));
  report.line("units", "{}, pol convention {}", units, convention.value_or("not stated"));
  describe_fields(file, report);
  const auto records = io::records_in(file.history);
  report.set("history", std::vector<std::string>(records.begin(), records.end()));
  for (const std::string_view record : records) report.line("history", "{}", record);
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
  report.set("kind", "model");
  report.set("format", model.format);
  report.set("components", components.size());
  report.set("points", points);
  report.set("gaussians", gaussians);
  report.set("flux", io::total_flux(model.sky));
  report.set("fingerprint", io::fingerprint(model.sky));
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

Report report_file(const std::filesystem::path& path, const io::FileOptions& options) {
  Report report;
  std::vector<std::string> warnings;
  if (options.model.format.empty() && io::is_visibility_file(path)) {
    report =
        describe_visibilities(io::open_visibility_file(path, {options.data_column})->description());
  } else {
    const io::ModelFile model = io::read_model_file(path, options.model);
    report = describe_model(model);
    warnings = model.warnings;
  }
  for (const std::string& warning : warnings) options.on_warning(warning);
  report.set("warnings", warnings);
  return report;
}

}  // namespace skymodel::cli
