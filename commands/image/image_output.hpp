#pragma once

#include "commands/drawing/sky_picture.hpp"
#include "commands/image/dirty_image.hpp"
#include "io/output/pending_file.hpp"

namespace skymodel::commands {

class FitsImage;

/// Throws if it is not FITS either.
bool is_png(const std::filesystem::path& output);

/// Takes an image's rows in any order, and finds its peak and rms.
class ImageOutput {
 public:
  /// With a `beam_frequency`, the pixels are a beam's power there.
  ImageOutput(const io::FileOptions& options, const Framing& framing,
              const io::Selection& selection, std::optional<double> beam_frequency = {});
  ~ImageOutput();

  void add_rows(std::size_t first, std::span<double> sums, double weight);

  /// Nothing appears until this.
  void finish(ImageSummary& summary);

 private:
  Framing framing_;
  bool is_beam_;
  io::PendingFile file_;
  std::optional<SkyPicture> picture_;
  std::unique_ptr<FitsImage> fits_;
  double peak_ = 0;
  std::array<std::size_t, 2> peak_place_ = {framing_.size / 2, framing_.size / 2};
  double squares_ = 0;
  double count_ = 0;
};

}  // namespace skymodel::commands
