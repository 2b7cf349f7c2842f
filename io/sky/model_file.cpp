#include "io/sky/model_file.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {

std::optional<Direction> first_origin(const SkyModel& sky) {
  std::optional<Direction> first;
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (!first) first = origin;
  });
  return first;
}

std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options,
                                        int threads) {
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
  if (!any_image && !models.empty() && (options.image_steps || options.image_order)) {
    models.front().warnings.push_back(
        warning("no-effect", "--image-{} has no effect, since no model is an image",
                options.image_steps ? "steps" : "order"));
  }
  warn_of_overlaps(models);
  return models;
}

}  // namespace skymodel::io
