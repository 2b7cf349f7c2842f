#pragma once

#include "commands/drawing/sky_picture.hpp"
#include "commands/image/dirty_image.hpp"
#include "io/output/pending_file.hpp"

namespace skymodel::commands {

class FitsImage;

/// Throws if it is not FITS either.
bool is_png(const std::filesystem::path& output);

/// What an image is of, for its header or its caption.
struct ImageLabel {
  Caption caption;
  double time = NAN;  ///< A Modified Julian Date in UTC.
  StokesParameter stokes = StokesParameter::i;
  bool about_zero = false;  ///< Either sign is to be expected.
  /// With one, the pixels are a primary beam's power there.
  std::optional<double> beam_frequency = {};
};

/// Takes an image's rows in any order, and finds its peak and rms.
class ImageOutput {
 public:
  /// Throws if the file cannot be made, which is best known before the work.
  ImageOutput(const io::FileOptions& options, const Framing& framing);
  ~ImageOutput();

  /// Call this before the first rows.
  void start(const ImageLabel& label, const io::Selection& selection);
  void add_rows(std::size_t first, std::span<double> sums, double weight);

  /// Nothing appears until this.
  void finish(ImageSummary& summary);

 private:
  std::string to_png(const SkyPicture& picture) const;

  Framing framing_;
  bool is_png_;
  ImageLabel label_;
  io::PendingFile file_;
  std::optional<SkyPicture> picture_;
  std::unique_ptr<FitsImage> fits_;
  double peak_ = 0;
  std::array<std::size_t, 2> peak_place_ = {framing_.size / 2, framing_.size / 2};
  double squares_ = 0;
  double count_ = 0;
};

}  // namespace skymodel::commands
