#include "skymodel/files.hpp"

#include "bindings/c/boundary.hpp"

int skymodel_model_add_files(skymodel_model* model, const char* const* paths, size_t count) {
  using namespace skymodel;
  return c::guarded([&] {
    SkyModel& sky = c::required(model, "the model").sky;
    io::Paths files;
    for (const char* path : std::span(&c::required(paths, "the list of paths"), count)) {
      files.emplace_back(&c::required(path, "a path"));
    }
    SkyModel more = io::read_models(files);
    // Room is made first, so that a failure adds nothing.
    sky.components.reserve(sky.components.size() + more.components.size());
    sky.images.reserve(sky.images.size() + more.images.size());
    std::ranges::move(more.components, std::back_inserter(sky.components));
    std::ranges::move(more.images, std::back_inserter(sky.images));
  });
}
