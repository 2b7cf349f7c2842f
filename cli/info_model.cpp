#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "cli/summary.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/image.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/spectrum.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/patches.hpp"
#include "io/sky/writers.hpp"
#include "pipeline/history/history.hpp"

namespace skymodel::cli {
namespace {

void describe_shapes(const io::ModelFile& model, Report& report) {
  const SkyModel& sky = model.sky;
  // In the order of ShapeKind.
  constexpr std::array nouns = {"point", "Gaussian", "disk", "sphere", "ring", "shapelet"};
  std::array<std::size_t, nouns.size()> counts = {};
  counts[0] = count_points(model) - sky.components.size();
  for (const Component& it : sky.components) ++counts.at(static_cast<std::size_t>(it.shape.kind));
  std::vector<std::string> present;
  for (std::size_t kind = 0; kind < nouns.size(); ++kind) {
    report.set(lower_case(nouns.at(kind)) + 's', counts.at(kind));
    if (counts.at(kind) > 0) present.push_back(counted(counts.at(kind), nouns.at(kind)));
  }
  const std::size_t total = std::reduce(counts.begin(), counts.end());
  report.set("components", total);
  report.line("components", "{}{}{}", total, total > 0 ? ": " : "", fmt::join(present, ", "));
}

void describe_traits(const io::ModelFile& model, Report& report) {
  struct Trait {
    const char* key;
    const char* words;
    bool (*test)(const Component&);
    std::size_t count = 0;
  };
  auto traits = std::to_array<Trait>({
      {"negative", "negative", [](auto& it) { return it.flux.i < 0; }},
      {"with_spectra", "with spectra", [](auto& it) { return has_curve(it.spectrum); }},
      {"polarised", "polarised", [](auto& it) { return is_polarised(it.flux); }},
      {"with_rotation_measure", "with a rotation measure", io::is_faraday_rotated},
      {"with_absolute_orientation", "with an absolute orientation",
       [](auto& it) { return it.shape.absolute; }},
  });
  io::visit_components(model, [&](const Component& component) {
    for (Trait& trait : traits) trait.count += trait.test(component) ? 1 : 0;
  });
  std::vector<std::string> present;
  for (const Trait& trait : traits) {
    report.set(trait.key, trait.count);
    if (trait.count > 0) present.push_back(fmt::format("{} {}", trait.count, trait.words));
  }
  if (!present.empty()) report.line("of these", "{}", fmt::join(present, ", "));
}

void describe_patches(const SkyModel& sky, Report& report) {
  constexpr std::size_t most_shown = 100;
  const std::vector<io::Patch> patches = io::patches_of(sky);
  std::vector<std::string> names(patches.size());
  std::ranges::transform(patches, names.begin(), &io::Patch::name);
  report.set("patches", names);
  report.set("patch_details", std::vector<std::string>());
  if (patches.empty()) return;
  report.line("patches", "{}{}", patches.size(),
              patches.size() > most_shown ? ", more than are shown here; --json lists all" : "");
  for (std::size_t index = 0; index < patches.size(); ++index) {
    const auto& [name, components, flux, centre] = patches[index];
    const std::string key = fmt::format("patch_details/{}/", index);
    report.set(key + "name", name);
    report.set(key + "components", components);
    report.set(key + "flux", flux);
    report.set(key + "ra", centre.ra / degree);
    report.set(key + "dec", centre.dec / degree);
    report.set(key + "frame", std::string(to_string(centre.frame)));
    if (index >= most_shown) continue;
    report.line("patch", "{}  {}  {:.6g} Jy  {}", quote(name), to_string(centre), flux,
                counted(components, "component"));
  }
}

void describe_setting(const io::ModelFile& model, Report& report) {
  const std::optional<Direction> origin = io::first_origin(model.sky);
  report.set("positions", origin ? "absolute" : "offsets");
  report.line(
      "positions", "{}",
      origin ? "absolute, near " + to_string(*origin) : "offsets from the data's phase centre");
  report.set("conversions", model.conversion.empty() ? std::vector<std::string>()
                                                     : std::vector{conversion_text(model)});
  if (!model.conversion.empty()) report.line("converted", "{}", model.conversion);
  if (model.stated_centre) report.line("made for", "{}", to_string(*model.stated_centre));
  report.set("frequency", model.stated_frequency);
  if (model.stated_frequency) report.line("frequency", "{:.7g} MHz", *model.stated_frequency / 1e6);
  if (model.covered_band) {
    const auto [start, end] = *model.covered_band;
    report.set("frequency_min", start);
    report.set("frequency_max", end);
    report.set("image_order", model.image_order);
    report.line(
        "planes", "{:.7g} to {:.7g} MHz, as {}", start / 1e6, end / 1e6,
        model.image_order ? fmt::format("a polynomial of order {}", *model.image_order) : "steps");
  }
  if (model.cc_version) {
    report.set("cc_version", model.cc_version);
    report.line("CC version", "{}, of {}", *model.cc_version, fmt::join(model.cc_versions, ", "));
  }
}

}  // namespace

Report describe_model(const io::ModelFile& model) {
  Report report;
  report.set("kind", "model");
  report.set("format", model.format);
  report.line("format", "{} model", model.format);
  describe_shapes(model, report);
  describe_traits(model, report);
  const double flux = io::total_flux(model);
  report.set("flux", flux);
  report.line("flux", "{:.6g} Jy", flux);
  report.left_out(model.components_left_out, model.flux_left_out);
  describe_patches(model.sky, report);
  describe_setting(model, report);
  const std::string fingerprint = io::fingerprint(model);
  report.set("fingerprint", fingerprint);
  report.line("fingerprint", "{}", fingerprint);
  return report;
}

}  // namespace skymodel::cli
