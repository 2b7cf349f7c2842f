#include "pipeline/model_scale.hpp"

#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

std::optional<double> given_scale(const FileOptions& options) {
  if (options.model_scale.empty() || fits_scale(options)) return {};
  const std::optional<double> scale = to_number(trim(options.model_scale));
  if (scale && std::abs(*scale) <= 1e20) return *scale + 0;
  fail(ErrorKind::usage, "--model-scale is {}; it must be a number within 1e20 of 0, or `fit`",
       quote(options.model_scale));
}

}  // namespace skymodel::io
