#include "io/sky/selection/near_misses.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t most_names_listed = 12;

/// As --cone takes a radius.
std::string distance_text(double radians) {
  if (radians < arcsecond) return fmt::format("{:.4g}mas", radians / milliarcsecond);
  if (radians < 3 * arcminute) return fmt::format("{:.4g}arcsec", radians / arcsecond);
  return fmt::format("{:.4g}deg", radians / degree);
}

}  // namespace

void NearMisses::note_name(const std::string& name, bool likely) {
  if (name.empty() || (has_more_names_ && !likely) || std::ranges::count(names_, name) > 0) return;
  names_.insert(likely ? names_.begin() : names_.end(), name);
  if (names_.size() <= most_names_listed) return;
  names_.pop_back();
  has_more_names_ = true;
}

void NearMisses::note_distance(double radians, const Position& position) {
  if (radians >= least_distance_) return;
  least_distance_ = radians;
  nearest_ = position;
}

void NearMisses::note_flux(double flux) {
  highest_flux_ = std::max(highest_flux_, flux);
}

std::string NearMisses::text(Selector::By by) const {
  if (by == Selector::By::name) return names_text("names");
  if (by == Selector::By::patch) return names_text("patches");
  if (by == Selector::By::cone) return nearest_text("its centre");
  if (by == Selector::By::region) return nearest_text("the middle of a shape");
  return fmt::format(" (the brightest has {:.6g} Jy)", highest_flux_);
}

std::string NearMisses::names_text(std::string_view kind) const {
  if (names_.empty()) return fmt::format(" (the model has no {})", kind);
  std::vector<std::string> quoted(names_.size());
  std::ranges::transform(names_, quoted.begin(), quote);
  return fmt::format(" (the {} are {}{})", kind, fmt::join(quoted, ", "),
                     has_more_names_ ? " and more" : "");
}

std::string NearMisses::nearest_text(std::string_view target) const {
  if (!std::isfinite(least_distance_)) return {};
  return fmt::format(" (the nearest is {} from {}{})", distance_text(least_distance_), target,
                     nearest_.origin ? ", at " + to_string(direction_of(nearest_)) : "");
}

}  // namespace skymodel::io
