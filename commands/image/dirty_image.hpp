#pragma once

#include "commands/image/framing.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::commands {

/// Whatever is 0 is chosen from the data.
struct ImageRequest {
  std::size_t size = 0;
  double scale = 0;
};

struct ImageSummary {
  Framing framing = {};
  std::string data_column = {};
  std::size_t rows = 0;
  std::string device = {};
  bool in_slabs = false;
  /// The pixel of the greatest size, with its sign, and where it is.
  double peak = 0;
  Position peak_position = {};
  double rms = 0;
  double seconds_total = 0;
  std::vector<std::string> warnings = {};
  std::vector<std::string> warning_codes = {};
};

/// Writes a naturally weighted dirty image of Stokes I to `options.output`, as FITS or PNG. The
/// ranks all call this, and the root gets the summary.
ImageSummary write_dirty_image(const std::filesystem::path& input, const ImageRequest& request,
                               const io::FileOptions& options, io::Ranks& ranks);

}  // namespace skymodel::commands
