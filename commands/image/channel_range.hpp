#pragma once

#include <string_view>

#include "pipeline/selection/selection.hpp"

namespace skymodel::commands {

/// The channels of an image, with both ends included.
class ChannelRange {
 public:
  /// From "100,120", "100-120" or "100", counted from 0 in each spectral window, or from
  /// "1420MHz,1421MHz". Either side of a comma may be empty. Throws a usage Error.
  explicit ChannelRange(std::string_view text);

  /// Takes the other channels out of a selection. Throws if that leaves none.
  void narrow(io::Selection& selection) const;

 private:
  io::SetupSelection part_of(const io::SpectralSetup& setup, const io::SetupSelection& all) const;

  double first_ = 0;
  double last_ = INFINITY;
  bool in_hertz_ = false;
};

}  // namespace skymodel::commands
