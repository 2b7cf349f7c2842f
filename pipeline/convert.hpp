#pragma once

#include "io/sky/model_file.hpp"

namespace skymodel::io {

struct Conversion {
  std::string format =
      {};  ///< One of output_format_names(). Empty: told by the output's extension.
  /// Where offsets are measured from. With it, they are written as absolute positions.
  std::optional<Direction> centre = {};
  bool drop_patches = false;
  /// Visibilities. With them the model is written as the options' beam makes it appear there.
  std::filesystem::path apparent_for = {};
};

/// The format that convert() writes. Throws a usage Error if nothing says which.
std::string target_format(const Conversion& conversion, const std::filesystem::path& output);

/// Writes the chosen components of `models` to `options.output`, or of those `already_read`.
Summary convert(const Paths& models, Conversion conversion, const FileOptions& options,
                std::optional<std::vector<ModelFile>> already_read = {});

}  // namespace skymodel::io
