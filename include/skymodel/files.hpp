#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "skymodel/predictor.hpp"

// The commands, as functions on files. Link skymodel::io.

namespace skymodel::io {

struct ModelOptions {
  std::string format = {};  ///< Empty: told by content.
  int cc_version = 0;       ///< 0: the highest.
};

SkyModel read_model(const std::filesystem::path& path, const ModelOptions& options = {});

/// Each field is the command-line option of the same name. Set them by name.
struct FileOptions {
  /// Empty: beside the input, as vis.residual.h5, vis.sum.h5 or vis.model.h5.
  std::filesystem::path output = {};
  bool force = false;
  bool again = false;
  bool in_place = false;
  /// A name, an id or "all". May be empty if the data have one field.
  std::string field = {};
  /// Empty: the file's, or else `average`.
  std::optional<PolConvention> pol_convention = {};
  std::size_t memory = std::size_t{1} << 30;
  /// How many rows to check against the reference.
  std::size_t verify_rows = 0;
  ModelOptions model = {};
  /// Its progress callback is told about the whole file. Cancelling leaves no output.
  Options compute = {};
  /// Hears each of Summary::warnings as soon as it is known.
  std::function<void(const std::string&)> on_warning = {};
};

/// The rms values and the scale are over the finite, unflagged cross-correlations of the parallel
/// hands or Stokes I, and are empty where that leaves them undefined.
struct Summary {
  std::filesystem::path output = {};
  std::size_t rows = 0;  ///< Of the chosen fields.
  std::size_t components = 0;
  double terms = 0;  ///< Rows x channels x components.
  double flux = 0;   ///< Stokes I, each component's at its reference frequency.
  std::string device = {};
  Method method = Method::automatic;
  PolConvention pol_convention = PolConvention::average;
  std::optional<double> rms_before = {};
  std::optional<double> rms_after = {};
  /// The real factor on the model that would fit the data best.
  std::optional<double> model_scale = {};
  std::optional<double> verify_error = {};
  double seconds_total = 0;
  double seconds_compute = 0;  ///< Planning and prediction, without file I/O.
  std::vector<std::string> warnings = {};
};

using Paths = std::vector<std::filesystem::path>;

Summary subtract(const std::filesystem::path& visibilities, const Paths& models,
                 const FileOptions& options = {});
Summary add(const std::filesystem::path& visibilities, const Paths& models,
            const FileOptions& options = {});
Summary predict(const std::filesystem::path& visibilities, const Paths& models,
                const FileOptions& options = {});

}  // namespace skymodel::io
