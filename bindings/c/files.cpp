#include "skymodel/files.hpp"

#include "bindings/c/boundary.hpp"

int skymodel_model_add_files(skymodel_model* model, const char* const* paths, size_t count) {
  skymodel_model_options defaults = {};
  defaults.size = sizeof defaults;
  return skymodel_model_add_files_with(model, paths, count, &defaults);
}

int skymodel_model_add_files_with(skymodel_model* model, const char* const* paths, size_t count,
                                  const skymodel_model_options* options) {
  using namespace skymodel;
  return c::guarded([&] {
    SkyModel& sky = c::required(model, "the model").sky;
    io::Paths files;
    for (const char* path : std::span(&c::required(paths, "the list of paths"), count)) {
      files.emplace_back(&c::required(path, "a path"));
    }
    const skymodel_model_options given = c::sized(options, "the options");
    const auto text = [](const char* it) { return it != nullptr ? it : ""; };
    io::ModelOptions chosen = {.format = text(given.model_format),
                               .drop_invalid = given.drop_invalid != 0,
                               .allow_empty = given.allow_empty != 0,
                               .columns = text(given.columns),
                               .map_unit = text(given.map_unit),
                               .map_frame = text(given.map_frame)};
    if (given.ref_freq != 0) chosen.ref_freq = given.ref_freq;
    if (given.default_index != nullptr) chosen.default_index = *given.default_index;
    SkyModel more = io::read_models(files, chosen);
    // Room is made first, so that a failure adds nothing.
    sky.components.reserve(sky.components.size() + more.components.size());
    sky.images.reserve(sky.images.size() + more.images.size());
    std::ranges::move(more.components, std::back_inserter(sky.components));
    std::ranges::move(more.images, std::back_inserter(sky.images));
  });
}
