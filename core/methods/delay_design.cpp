#include "core/methods/delay_design.hpp"

#include <algorithm>
#include <bit>

namespace skymodel {
namespace {

/// The next of 2^k, 5 x 2^k and 3 x 2^k, which have the fastest FFTs.
std::size_t quick_size_from(double least) {
  const std::size_t wanted = std::max<std::size_t>(static_cast<std::size_t>(std::ceil(least)), 32);
  const std::size_t eighth = std::bit_ceil(wanted) / 8;
  return eighth * (wanted <= 5 * eighth ? 5 : wanted <= 6 * eighth ? 6 : 8);
}

}  // namespace

std::optional<DelayDesign> DelayDesign::make(const ChannelRun& run, const ErrorBudget& budget,
                                             bool in_float) {
  const double tolerance = budget.per_term() / 2;
  const auto channels = static_cast<double>(run.count);
  // A coarser grid needs a larger correction at the run's ends, which magnifies rounding.
  const double headroom = budget.error / budget.spread;
  const double coarsest = headroom >= 1e-3 ? 1.25 : headroom >= 1e-4 ? 1.5 : 2;
  for (const double oversampling : {1.25, 1.5, 2.0, 2.5, 3.0}) {
    if (oversampling < coarsest) continue;
    // Layers of a multiple of eight cells all start on cache lines.
    const std::size_t cells = quick_size_from(oversampling * channels);
    const double actual = std::min(static_cast<double>(cells) / channels, 8.0);
    const int terms = in_float || tolerance > 1e-7 ? 8 : 12;
    if (auto kernel = SpreadingKernel::design(actual, tolerance, terms, true)) {
      return DelayDesign{cells, *std::move(kernel)};
    }
  }
  return {};
}

}  // namespace skymodel
