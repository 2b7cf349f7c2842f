#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/warning.hpp"
#include "core/sky/image.hpp"
#include "io/sky/healpix/sky_map.hpp"
#include "io/sky/image/geometry.hpp"
#include "skymodel/files.hpp"
#include "skymodel/observation.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel::io {

/// What the history knows a model image by, whatever is made of it across frequency.
struct ImageFingerprint {
  /// A hash of each plane that has flux.
  std::set<std::uint32_t> planes = {};
  /// The option that was given, after its "--image-": "steps", "order 2", or empty.
  std::string option = {};
};

/// The start and end of each plane's band, in rising frequency.
using PlaneBands = std::vector<std::pair<double, double>>;

/// A model, and what its file says about where it belongs.
struct ModelFile {
  /// Of joined images, the first along Stokes and frequency.
  std::filesystem::path path = {};
  /// One of model_formats().
  std::string format = {};
  SkyModel sky = {};
  /// The field that a file of offsets was made for. Too coarse to be their origin.
  std::optional<Direction> stated_centre = {};
  /// The frequency that the file as a whole was made at.
  std::optional<double> stated_frequency = {};
  /// Set when the fluxes are those of one parallel hand, which `sky` holds as Stokes I.
  std::optional<Correlation> single_hand = {};
  /// The CC table that was read, and all those in the file.
  std::optional<int> cc_version = {};
  std::vector<int> cc_versions = {};
  /// Each is a sentence that names the file.
  Warnings warnings = {};
  /// Components of the file that are not in `sky`, and the sum of their finite fluxes.
  std::size_t components_left_out = 0;
  double flux_left_out = 0;
  /// The lowest and highest frequency that the planes of a model image cover, if it has several.
  std::optional<std::pair<double, double>> covered_band = {};
  /// For each Stokes parameter of a model image that has planes at known frequencies.
  std::vector<PlaneBands> plane_bands = {};
  /// The order of the polynomial across the planes, unless they are steps.
  std::optional<int> image_order = {};
  /// How many planes of Stokes I are steps. Sums of flux are divided by this, to give their mean.
  double steps = 1;
  ImageFingerprint image = {};
  /// Of a model image, whether `sky` holds it as components or as images.
  std::optional<ImageGeometry> grid = {};
  /// If `sky` was chosen from a larger model, that model's fingerprint.
  std::optional<std::uint64_t> whole = {};
  /// It was chosen by name, patch, cone or region, so it may lie anywhere, as in a sidelobe.
  bool chosen_by_place = false;
  /// The pixels of a large HEALPix map, but for a sample of them that `sky` has as components.
  std::shared_ptr<const SkyMap> map = {};
  /// If its positions were converted: "from Galactic to J2000".
  std::string conversion = {};
};

inline bool has_components(const ModelFile& model) {
  return !model.sky.components.empty() || !model.sky.images.empty() || model.map;
}

/// With the pixels of its images and its map.
std::size_t count_points(const ModelFile& model);
using skymodel::count_points;

/// The sentence for a summary. The model must have a conversion.
std::string conversion_text(const ModelFile& model);

/// Calls `take` with the origin, or the lack of one, of each component and each image.
template <typename Take>
void visit_origins(const SkyModel& sky, Take take) {
  for (const Component& component : sky.components) take(component.position.origin);
  for (const Image& image : sky.images) take(image.corner.origin);
}

/// Empty if every position is an offset.
std::optional<Direction> first_origin(const SkyModel& sky);

/// Whether it is a model in one of the containers that visibilities also come in.
bool is_model_container(const std::filesystem::path& path);

/// The names that ModelOptions::format may have.
std::vector<std::string> model_formats();

/// Removes the models that have no components, and passes their counts and warnings to another.
/// If all are empty, the first stays.
void remove_empty(std::vector<ModelFile>& models);

/// One model for each file that has components, except that images on one grid are joined. Images
/// come after the other files, and last come those `in_memory`, which are checked against them. If
/// none has any components, this throws, or with `allow_empty` gives one empty model.
std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options = {},
                                        int threads = 1, std::vector<ModelFile> in_memory = {});

/// If `model` is an image whose header gives `phase_centre` as its reference point, as nearly as
/// imagers write it, this makes that exact.
void snap_to_phase_centre(ModelFile& model, const Direction& phase_centre);

/// Warns where another model has flux at an image's brightest pixel, as the list that an imager
/// wrote beside the image does.
void warn_of_overlaps(std::span<ModelFile> models);

}  // namespace skymodel::io
