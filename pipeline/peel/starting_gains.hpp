#pragma once

#include "core/telescope/jones.hpp"
#include "io/gains/gains.hpp"
#include "pipeline/peel/direction_models.hpp"

namespace skymodel::io {

/// What --gains gives each of the directions that are solved for.
class StartingGains {
 public:
  StartingGains(const FileOptions& options, const Selection& selection);

  std::uint64_t fingerprint() const { return chain_->fingerprint(); }

  /// Each takes the gains of its brightest component's patch, or those nearest its middle.
  void match(const DirectionModels& models);

  /// [the file's antenna][direction], of which only the `used` antennas are set. The time is in
  /// seconds.
  std::vector<Jones> at(double time, double frequency, const std::vector<std::int32_t>& used) const;

 private:
  const Selection& selection_;
  std::string rule_;
  std::shared_ptr<const GainChain> chain_;
  std::shared_ptr<const JonesTerm> term_;
  std::size_t directions_ = 0;
};

}  // namespace skymodel::io
