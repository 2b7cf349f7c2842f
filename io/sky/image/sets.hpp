#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "io/sky/image/file.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// A plane of a file, times a weight.
struct WeightedPlane {
  const ImageFile* file = nullptr;
  std::size_t index = 0;
  float weight = 1;

  const ImagePlane& plane() const { return file->planes[index]; }
};

/// One Stokes parameter at one frequency: the sum of its parts, of which there is usually one.
/// Or the terms of a Taylor series about that frequency, each the sum of its own parts.
struct ImageSlice {
  int highest_term() const {
    int highest = 0;
    for (const WeightedPlane& part : parts) highest = std::max(highest, part.plane().term);
    return highest;
  }

  double frequency = 0;
  double bandwidth = 0;
  std::vector<WeightedPlane> parts = {};
};

/// The planes of one model.
struct ImageSet {
  std::filesystem::path path = {};
  ImageGeometry geometry = {};
  /// For I, Q, U and V, in rising frequency.
  std::array<std::vector<ImageSlice>, 4> slices = {};
  std::optional<Correlation> single_hand = {};
  /// Each names its file.
  Warnings warnings = {};
};

/// One set for each grid, whatever the order of the files. The sets point into `files`.
std::vector<ImageSet> match_images(const std::vector<ImageFile>& files);

/// Reads the pixels of a set as one Image of polynomials across frequency, or one for each
/// step, and notes in `model` what they cover. Their positions hold only for plain SIN. Its errors
/// name the file, but its warnings do not.
std::vector<Image> load_images(const ImageSet& set, const ModelOptions& options, ModelFile& model);

}  // namespace skymodel::io
