#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skymodel/observation.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel::io {

/// A model, and what its file says about where it belongs.
struct ModelFile {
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
  std::vector<std::string> warnings = {};
  /// Components of the file that are not in `sky`, and the sum of their finite fluxes.
  std::size_t components_left_out = 0;
  double flux_left_out = 0;
  /// The lowest and highest frequency that the planes of a model image cover, if it has several.
  std::optional<std::pair<double, double>> covered_band = {};
};

/// The names that read_model_file() takes as a format.
std::vector<std::string> model_formats();

/// Reads a model, telling its format by content if `format` is empty. A `cc_version` of 0 is the
/// highest.
ModelFile read_model_file(const std::filesystem::path& path, std::string_view format = {},
                          int cc_version = 0);

}  // namespace skymodel::io
