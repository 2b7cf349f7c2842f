#include "io/sky/model_file.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "io/sky/readers.hpp"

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

std::optional<Direction> first_origin(const SkyModel& sky) {
  std::optional<Direction> first;
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (!first) first = origin;
  });
  return first;
}

std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options,
                                        int threads, std::vector<ModelFile> in_memory) {
  std::vector<ModelFile> models;
  std::map<const ModelFormat*, Paths> together;
  for (const auto& path : paths) {
    at_place(quote(path.string()), [&] {
      const ModelFormat& format = format_of(path, options);
      if (format.read_together != nullptr) return together[&format].push_back(path);
      finish_model(models.emplace_back(format.read({path, options, threads})), path);
      models.back().format = format.name;
    });
  }
  for (const auto& [format, files] : together) {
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
  if (!options.allow_empty) check_empty(models);
  remove_empty(models);
  warn_of_overlaps(models);
  return models;
}

}  // namespace skymodel::io
