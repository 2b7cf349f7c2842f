#include "io/sky/model_file.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/sky/validate_component.hpp"
#include "io/sky/catalogue/columns.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// An imager's loop leaves an empty model for a field with nothing in it, beside the others.
void check_empty(std::vector<ModelFile>& models) {
  const bool all_empty = std::ranges::none_of(models, has_components);
  for (ModelFile& model : models) {
    if (has_components(model)) continue;
    const std::string fact =
        fmt::format("{}: the model has no {}components", quote(model.path.string()),
                    model.components_left_out > 0 ? "valid " : "");
    if (all_empty) {
      fail(cause::empty_model,
           "{}; check that this is the right one, or give --allow-empty to take it as zero", fact);
    }
    model.warnings.push_back(warning("empty-model", "{}, and adds nothing", fact));
  }
}

void validate_catalogue_options(const ModelOptions& options) {
  parse_columns(options.columns);
  try {
    if (options.ref_freq) validate_frequency(*options.ref_freq, "--ref-freq");
    if (!std::isfinite(options.default_index.value_or(0)))
      fail(ErrorKind::usage, "--default-index must be finite");
    if (!options.map_unit.empty()) parse_brightness_unit(options.map_unit);
  } catch (const Error& error) {
    fail(ErrorKind::usage, "{}", error.what());
  }
  if (!is_one_of(lower_case(options.map_frame),
                 {"", "galactic", "equatorial", "icrs", "j2000", "b1950"})) {
    fail(ErrorKind::usage, "--map-frame is {}; it must be galactic, equatorial or b1950",
         quote(options.map_frame));
  }
}

}  // namespace

void remove_empty(std::vector<ModelFile>& models) {
  if (models.empty()) return;
  auto heir = std::ranges::find_if(models, has_components);
  if (heir == models.end()) heir = models.begin();
  for (const ModelFile& model : models) {
    if (has_components(model) || &model == &*heir) continue;
    heir->components_left_out += model.components_left_out;
    heir->flux_left_out += model.flux_left_out;
    heir->warnings.insert(heir->warnings.end(), model.warnings.begin(), model.warnings.end());
  }
  if (!has_components(*heir)) return models.resize(1);
  std::erase_if(models, std::not_fn(has_components));
}

std::size_t count_points(const ModelFile& model) {
  return count_points(model.sky) + (model.map ? model.map->count_points() : 0);
}

std::string conversion_text(const ModelFile& model) {
  return fmt::format("{}: its positions were converted {}", quote(model.path.string()),
                     model.conversion);
}

std::optional<Direction> first_origin(const SkyModel& sky) {
  std::optional<Direction> first;
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (!first) first = origin;
  });
  return first;
}

std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options,
                                        int threads, std::vector<ModelFile> in_memory) {
  validate_catalogue_options(options);
  std::vector<ModelFile> models;
  std::string heeded;
  std::map<std::string_view, std::pair<const ModelFormat*, Paths>> together;
  for (const auto& path : paths) {
    at_place(quote(path.string()), [&] {
      const ModelFormat& format = format_of(path, options);
      heeded += format.options;
      if (format.read_together != nullptr) {
        together[format.name].first = &format;
        return together[format.name].second.push_back(path);
      }
      finish_model(models.emplace_back(format.read({path, options, threads})), path);
      models.back().format = format.name;
    });
  }
  for (const auto& [name, group] : together) {
    const auto& [format, files] = group;
    for (ModelFile& model : format->read_together(files, options)) {
      models.emplace_back(std::move(model)).format = format->name;
    }
  }
  const bool any_image = std::ranges::any_of(models, [](auto& it) { return it.grid.has_value(); });
  std::ranges::move(in_memory, std::back_inserter(models));
  const auto warn_unused = [&](std::string_view option) {
    if (models.empty()) return;
    models.front().warnings.push_back(
        warning("no-effect", "{} has no effect{}", option,
                in_memory.empty() ? ", since no model is an image"
                                  : " on a model in memory; give it when the files are read"));
  };
  if (!any_image && options.image_steps) warn_unused("--image-steps");
  if (!any_image && options.image_order) warn_unused("--image-order");
  if (paths.empty() && !options.format.empty()) warn_unused("--model-format");
  for (const auto& [option, given] : {std::pair("--columns", !options.columns.empty()),
                                      {"--ref-freq", options.ref_freq.has_value()},
                                      {"--default-index", options.default_index.has_value()},
                                      {"--map-unit", !options.map_unit.empty()},
                                      {"--map-frame", !options.map_frame.empty()}}) {
    if (!given || contains(heeded, option) || models.empty()) continue;
    models.front().warnings.push_back(
        warning("no-effect", "{} has no effect on any of these models", option));
  }
  if (!options.allow_empty) check_empty(models);
  remove_empty(models);
  warn_of_overlaps(models);
  return models;
}

}  // namespace skymodel::io
