#pragma once

#include "commands/image/dirty_image.hpp"

namespace skymodel::commands {

struct BeamImageSummary {
  ImageSummary image = {};
  std::string beam = {};
  double frequency = 0;
  double time = 0;  ///< A Modified Julian Date in UTC.
};

/// Writes the power of `options.beams` on the sky to `options.output`, as FITS or PNG. It is the
/// mean of the feeds and antennas, in the middle of the selected times and channels.
BeamImageSummary write_beam_image(const std::filesystem::path& input, const ImageRequest& request,
                                  const io::FileOptions& options);

}  // namespace skymodel::commands
