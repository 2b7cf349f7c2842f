#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/sky/image/file.hpp"

namespace skymodel::io {

/// A plane of a file, times a weight.
struct WeightedPlane {
  const ImageFile* file = nullptr;
  std::size_t index = 0;
  float weight = 1;

  const ImagePlane& plane() const { return file->planes[index]; }
};

/// One Stokes parameter at one frequency: the sum of its parts, of which there is usually one.
struct ImageSlice {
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
  std::vector<std::string> warnings = {};
};

/// One set for each grid, whatever the order of the files. The sets point into `files`.
std::vector<ImageSet> match_images(const std::vector<ImageFile>& files);

}  // namespace skymodel::io
