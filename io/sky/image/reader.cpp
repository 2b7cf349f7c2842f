// FITS and CASA model images. The planes of all the files are sorted into one model for each grid.

#include "core/base/text.hpp"
#include "io/sky/frames.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/image/sets.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {
namespace {

ImageFingerprint fingerprint_of(const ImageSet& set, const ModelOptions& options) {
  ImageFingerprint fingerprint;
  for (const auto& slices : set.slices) {
    for (const ImageSlice& slice : slices) {
      for (const WeightedPlane& part : slice.parts) {
        if (part.plane().pixels.non_zero > 0) fingerprint.planes.insert(part.plane().hash);
      }
    }
  }
  if (options.image_steps) fingerprint.option = "steps";
  if (options.image_order) fingerprint.option = fmt::format("order {}", *options.image_order);
  return fingerprint;
}

ModelFile read_image_set(const ImageSet& set, const ModelOptions& options) {
  ModelFile model = {.image = fingerprint_of(set, options), .grid = set.geometry};
  std::vector<Image> images = load_images(set, options, model);
  at_place(quote(set.path.string()), [&] {
    add_images(model, std::move(images), options);
    finish_model(model, set.path);
  });
  model.warnings.insert(model.warnings.begin(), set.warnings.begin(), set.warnings.end());
  return model;
}

}  // namespace

std::vector<ModelFile> read_images(const Paths& paths, const ModelOptions& options) {
  std::vector<ImageFile> files;
  for (const auto& path : paths) {
    // Keeping every file's pixels could take far more memory than their polynomial.
    for (ImageFile& file : files) file.sole_plane.reset();
    std::ranges::move(at_place(quote(path.string()), [&] { return inspect_images(path, options); }),
                      std::back_inserter(files));
  }
  std::vector<ModelFile> models;
  for (const ImageSet& set : match_images(files)) {
    models.push_back(read_image_set(set, options));
    const auto first = std::ranges::find(files, set.path, &ImageFile::path);
    if (first != files.end() && first->is_galactic) note_frame(models.back(), SkyFrame::galactic);
  }
  return models;
}

}  // namespace skymodel::io
