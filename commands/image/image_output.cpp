#include "commands/image/image_output.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/image.hpp"

namespace skymodel::pictures {

bool is_png(const std::filesystem::path& output) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".png" || extension == ".fits" || extension == ".fit")
    return extension == ".png";
  fail(ErrorKind::usage, "{}: an image's name must end in .fits or .png", output.string());
}

ImageOutput::ImageOutput(const io::FileOptions& options, const Framing& framing,
                         const io::Selection& selection)
    : framing_(framing),
      file_({options.output, options.force},
            is_png(options.output) ? 0 : 4 * framing.size * framing.size) {
  if (is_png(options.output)) {
    picture_.emplace(framing, selection.fields.front()->centre);
  } else {
    fits_.emplace(file_, framing, selection);
  }
}

void ImageOutput::add_rows(std::size_t first, std::span<double> sums, double weight) {
  framing_.normalise(first, sums, weight);
  if (picture_) picture_->add_rows(first, sums);
  if (fits_) fits_->add_rows(first, sums);
  for (std::size_t at = 0; at < sums.size(); ++at) {
    if (std::isnan(sums[at])) continue;
    squares_ += sums[at] * sums[at];
    count_ += 1;
    if (std::abs(sums[at]) <= std::abs(peak_)) continue;
    peak_ = sums[at];
    peak_place_ = {at % framing_.size, first + at / framing_.size};
  }
}

void ImageOutput::finish(ImageSummary& summary) {
  if (picture_) file_.write(0, picture_->to_png(picture_->range()));
  if (fits_) fits_->close();
  file_.commit();
  summary.peak = peak_;
  summary.peak_position = position_of(framing_.image(), static_cast<double>(peak_place_[0]),
                                      static_cast<double>(peak_place_[1]));
  summary.rms = std::sqrt(squares_ / count_);
}

}  // namespace skymodel::pictures
