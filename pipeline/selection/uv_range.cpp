#include "pipeline/selection/uv_range.hpp"

#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

std::optional<UvRange::Length> to_uv_length(std::string_view text, double if_empty) {
  if (text.empty()) return UvRange::Length{if_empty};
  const auto metres = to_scaled(text, {{"", 1}, {"m", 1}, {"km", 1e3}});
  const auto wavelengths = to_scaled(text, {{"lambda", 1}, {"klambda", 1e3}, {"Mlambda", 1e6}});
  const double value = metres.value_or(wavelengths.value_or(-1));
  if (value < 0) return {};
  return UvRange::Length{value, !metres};
}

}  // namespace

double UvRange::Length::in_metres(double frequency) const {
  return in_wavelengths ? value * speed_of_light / frequency : value;
}

UvRange UvRange::from(std::string_view text, std::string_view option) {
  if (const std::size_t comma = text.find(','); comma != std::string_view::npos) {
    const auto low = to_uv_length(trim(text.substr(0, comma)), 0);
    const auto high = to_uv_length(trim(text.substr(comma + 1)), INFINITY);
    if (low && high && (low->in_wavelengths != high->in_wavelengths || low->value < high->value))
      return {*low, *high};
  }
  fail(ErrorKind::usage,
       "{} is {}; it must be a shorter and a longer baseline, such as 100m,20km or "
       "50lambda,2klambda, of which either may be empty",
       option, quote(text));
}

}  // namespace skymodel::io
