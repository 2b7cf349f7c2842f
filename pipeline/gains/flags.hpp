#pragma once

#include "io/gains/gains.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// Finds the samples for which a solution of either antenna is flagged, in any direction that the
/// model has.
class GainFlags {
 public:
  /// With `write`, they are flagged. Otherwise they are only counted.
  GainFlags(const GainChain& chain, std::span<const GainFacet> facets, bool write)
      : chain_(chain), facets_(facets), write_(write) {}

  void inspect(Block& block, const SpectralSetup& setup, const BlockChannels& channels,
               std::span<const std::size_t> rows);

  const FlaggedGains& found() const { return found_; }

 private:
  const GainChain& chain_;
  std::span<const GainFacet> facets_;
  bool write_;
  FlaggedGains found_;
};

/// Empty if there is nothing to say.
std::optional<Warning> warning_about(const FlaggedGains& found, std::string_view gains);

}  // namespace skymodel::io
