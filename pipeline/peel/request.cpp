#include "pipeline/peel/request.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

CellLength cell_length(std::string_view option, std::string_view text,
                       std::initializer_list<Suffix> units, std::string_view example) {
  const double count = to_number(trim(text)).value_or(0);
  if (count >= 1 && count == std::floor(count))
    return {.count = static_cast<std::size_t>(std::min(count, 1e15))};
  if (const double extent = to_scaled(trim(text), units).value_or(0); extent > 0)
    return {.extent = extent};
  fail(ErrorKind::usage,
       "{} is {}; it must be a whole number from 1 up, or a positive length such as {}", option,
       quote(text), example);
}

}  // namespace

PeelRequest::PeelRequest(const FileOptions& options) {
  if (!options.solve.empty()) {
    const auto* const found = std::ranges::find(gain_kinds, options.solve);
    if (found == gain_kinds.end()) {
      fail(ErrorKind::usage, "--solve is {}; it must be phase, scalar, diagonal or full",
           quote(options.solve));
    }
    kind = static_cast<solver::GainKind>(found - gain_kinds.begin());
  }
  if (!options.solve_times.empty()) {
    times = cell_length("--solve-times", options.solve_times, {{"s", 1}, {"min", 60}, {"h", 3600}},
                        "60s or 2min");
  }
  if (!options.solve_channels.empty()) {
    channels = cell_length("--solve-channels", options.solve_channels,
                           {{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}}, "2MHz");
  }
  if (!options.solve_uv_range.empty())
    uv_range = UvRange::from(options.solve_uv_range, "--solve-uv-range");
}

solver::GainKind kind_for(solver::GainKind wanted, const Selection& selection) {
  using enum solver::GainKind;
  const Description& file = selection.description;
  for (std::size_t setup = 0; setup < file.setups.size(); ++setup) {
    if (selection.setups[setup].rows == 0) continue;
    std::set<std::optional<solver::FeedPair>> pairs;
    for (const Correlation it : file.setups[setup].correlations) pairs.insert(solver::feeds_of(it));
    const bool has_hands = !pairs.contains(std::nullopt) &&
                           pairs.contains(solver::FeedPair{0, 0}) &&
                           pairs.contains(solver::FeedPair{1, 1});
    if (wanted == diagonal && !has_hands) return scalar;
    if (wanted == full && (!has_hands || pairs.size() < 4)) {
      fail(ErrorKind::input,
           "{}: --solve full needs all four correlations of two feeds; give --solve diagonal",
           file.path.string());
    }
  }
  return wanted;
}

const SpectralSetup& first_setup_of(const Selection& selection) {
  const auto first =
      std::ranges::find_if(selection.setups, [](const SetupSelection& it) { return it.rows > 0; });
  return selection.description.setups[first - selection.setups.begin()];
}

}  // namespace skymodel::io
