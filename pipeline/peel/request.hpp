#pragma once

#include "engine/solver/layout.hpp"
#include "pipeline/selection/selection.hpp"
#include "pipeline/selection/uv_range.hpp"

namespace skymodel::io {

/// A cell's length along one axis. With neither, it is a tenth of each stretch.
struct CellLength {
  std::size_t count = 0;
  double extent = 0;  ///< In seconds or Hz.
};

/// The options of `peel`, parsed.
struct PeelRequest {
  /// Throws a usage Error.
  explicit PeelRequest(const FileOptions& options);

  solver::GainKind kind = solver::GainKind::diagonal;
  CellLength times = {.extent = 60};
  CellLength channels;
  std::optional<UvRange> uv_range;
};

/// Diagonal gains become scalars unless every setup has both parallel hands. Throws if full ones
/// lack a correlation.
solver::GainKind kind_for(solver::GainKind wanted, const Selection& selection);

/// The first that has selected rows. Its feeds are taken to be those of all.
const SpectralSetup& first_setup_of(const Selection& selection);

/// In the order of solver::GainKind.
inline constexpr std::array<std::string_view, 4> gain_kinds = {"phase", "scalar", "diagonal",
                                                               "full"};

}  // namespace skymodel::io
