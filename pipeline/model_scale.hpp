#pragma once

#include <complex>
#include <span>

#include "skymodel/files.hpp"

// --model-scale

namespace skymodel::io {

/// The history's setting for a scale that was fitted. The scale itself is then a result.
inline constexpr std::string_view fitted_scale_setting = "model-scale=fit";

inline bool fits_scale(const FileOptions& options) {
  return options.model_scale == "fit";
}

/// Empty unless it is a number. Throws a usage Error.
std::optional<double> given_scale(const FileOptions& options);

template <typename Real>
void scale_model(std::span<std::complex<Real>> model, std::optional<double> scale) {
  if (!scale) return;
  for (std::complex<Real>& it : model) it *= static_cast<Real>(*scale);
}

}  // namespace skymodel::io
