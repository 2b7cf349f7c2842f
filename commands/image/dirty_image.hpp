#pragma once

#include "commands/image/framing.hpp"
#include "commands/image/synthesised_beam.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::commands {

struct ImageRequest {
  std::size_t size = 0;  ///< 0: chosen from the data, as is the scale.
  double scale = 0;
  std::optional<Direction> centre = {};
  StokesParameter stokes = StokesParameter::i;
  std::string weighting = {};  ///< "natural", "uniform" or "briggs". Empty: Briggs if `robust`.
  std::optional<double> robust = {};
  bool psf = false;
  std::string channel_range = {};  ///< As the user gave them.
  std::string uv_range = {};
};

struct ImageSummary {
  Framing framing = {};
  std::string data_column = {};
  std::size_t rows = 0;
  std::string device = {};
  bool in_slabs = false;
  std::optional<SynthesisedBeam> beam = {};
  std::string unit = {};  ///< Of the visibilities.
  /// The pixel of the greatest size, with its sign, and where it is.
  double peak = 0;
  Position peak_position = {};
  double rms = 0;
  double seconds_total = 0;
  std::vector<std::string> warnings = {};
  std::vector<std::string> warning_codes = {};
};

/// Writes a dirty image to `options.output`, as FITS or PNG. The
/// ranks all call this, and the root gets the summary.
ImageSummary write_dirty_image(const std::filesystem::path& input, const ImageRequest& request,
                               const io::FileOptions& options, io::Ranks& ranks);

}  // namespace skymodel::commands
