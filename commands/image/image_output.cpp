#include "commands/image/image_output.hpp"

#include <fitsio.h>
#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/image.hpp"

namespace skymodel::commands {

/// An image that is written a few rows at a time.
class FitsImage {
 public:
  FitsImage(const io::PendingFile& file, const Framing& framing, const io::Selection& selection,
            const ImageLabel& label)
      : file_(file), width_(static_cast<long long>(framing.size)), fits_(nullptr, [](fitsfile* it) {
          int ignored = 0;
          fits_close_file(it, &ignored);
        }) {
    // CFITSIO creates only files that do not exist, so it is given an empty image to enlarge.
    file.write(
        0, fmt::format("{:80}{:80}{:80}{:2640}", "SIMPLE  =                    T",
                       "BITPIX  =                  -32", "NAXIS   =                    0", "END"));
    fitsfile* opened = nullptr;
    fits_open_diskfile(&opened, file.short_path().c_str(), READWRITE, &status_);
    check();
    fits_.reset(opened);
    // The header comes first, since the pixels would have to move if it grew later.
    text("BUNIT", label.beam_frequency ? "" : "JY/BEAM");
    if (const auto& beam = label.caption.beam) {
      number("BMAJ", beam->major / degree);
      number("BMIN", beam->minor / degree);
      number("BPA", beam->position_angle / degree);
    }
    describe_sky(framing, label.caption.centre, selection.fields.front()->frame);
    label.beam_frequency ? axis(3, "FREQ", "Hz", 0, *label.beam_frequency, 1)
                         : describe_frequencies(selection);
    axis(4, "STOKES", "", 0, 1 + static_cast<int>(label.stokes), 1);
    if (std::isfinite(label.time)) {
      text("DATE-OBS", io::iso_time(label.time));
      number("MJD-OBS", label.time);
      text("TIMESYS", "UTC");
    }
    text("OBJECT", selection.fields.front()->name);
    text("TELESCOP", selection.description.telescope);
    text("ORIGIN", "skymodel " SKYMODEL_VERSION);
    std::array shape = {width_, width_, 1LL, 1LL};
    fits_resize_imgll(opened, FLOAT_IMG, shape.size(), shape.data(), &status_);
    check();
  }

  /// Whole rows, in Jy/beam.
  void add_rows(std::size_t first, std::span<double> pixels) {
    fits_write_img_dbl(fits_.get(), 1, static_cast<long long>(first) * width_ + 1,
                       std::ssize(pixels), pixels.data(), &status_);
    check();
  }

  /// Call this before the file is committed.
  void close() {
    fits_close_file(fits_.release(), &status_);
    check();
  }

 private:
  void text(const std::string& key, std::string value) {
    const auto is_forbidden = [](char it) { return it < ' ' || it > '~'; };
    std::ranges::replace_if(value, is_forbidden, '?');
    fits_write_key_str(fits_.get(), key.c_str(), value.c_str(), nullptr, &status_);
  }

  void number(const std::string& key, double value) {
    fits_write_key_dbl(fits_.get(), key.c_str(), value, 16, nullptr, &status_);
  }

  void axis(int index, const char* type, const char* unit, std::size_t pixel, double value,
            double step) {
    text(fmt::format("CTYPE{}", index), type);
    text(fmt::format("CUNIT{}", index), unit);
    number(fmt::format("CRPIX{}", index), static_cast<double>(pixel + 1));
    number(fmt::format("CRVAL{}", index), value);
    number(fmt::format("CDELT{}", index), step);
  }

  /// A field with no fixed centre gets plain offsets.
  void describe_sky(const Framing& framing, const std::optional<Direction>& fixed,
                    const std::string& frame) {
    const Direction centre = fixed.value_or(Direction());
    const double ra = within_one_turn(centre.ra);
    axis(1, fixed ? "RA---SIN" : "EAST", "deg", framing.size / 2, ra / degree,
         -framing.scale / degree);
    axis(2, fixed ? "DEC--SIN" : "NORTH", "deg", framing.size / 2, centre.dec / degree,
         framing.scale / degree);
    if (!fixed) return;
    number("LONPOLE", 180);
    if (lower_case(frame) == "icrs") return text("RADESYS", "ICRS");
    text("RADESYS", centre.frame == Frame::j2000 ? "FK5" : "FK4");
    number("EQUINOX", centre.frame == Frame::j2000 ? 2000 : 1950);
  }

  /// From the lower edge of the lowest channel to the upper edge of the highest.
  void describe_frequencies(const io::Selection& selection) {
    double low = selection.lowest_frequency;
    double high = selection.highest_frequency;
    for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
      if (selection.setups[setup].rows == 0) continue;
      const std::vector<double> centres =
          selection.selected(setup, &io::SpectralSetup::frequencies);
      const std::vector<double> widths = selection.selected(setup, &io::SpectralSetup::widths);
      for (std::size_t channel = 0; channel < widths.size(); ++channel) {
        low = std::min(low, centres[channel] - widths[channel] / 2);
        high = std::max(high, centres[channel] + widths[channel] / 2);
      }
    }
    axis(3, "FREQ", "Hz", 0, (low + high) / 2, high > low ? high - low : 1);
  }

  void check() const {
    if (status_ != 0) file_.fail_to_write();
  }

  const io::PendingFile& file_;
  long long width_;
  std::unique_ptr<fitsfile, void (*)(fitsfile*)> fits_;
  int status_ = 0;  ///< Once it is not 0, CFITSIO's routines do nothing.
};

bool is_png(const std::filesystem::path& output) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".png" || extension == ".fits" || extension == ".fit")
    return extension == ".png";
  fail(ErrorKind::usage, "{}: an image's name must end in .fits or .png", output.string());
}

ImageOutput::ImageOutput(const io::FileOptions& options, const Framing& framing)
    : framing_(framing),
      is_png_(is_png(options.output)),
      file_({.path = options.output,
             .overwrite = options.force,
             .lock = std::make_shared<io::OutputLock>(options.output, options.wait)},
            is_png_ ? 0 : 4 * framing.size * framing.size) {}

ImageOutput::~ImageOutput() = default;

void ImageOutput::start(const ImageLabel& label, const io::Selection& selection) {
  label_ = label;
  if (is_png_) {
    picture_.emplace(framing_, label.caption);
  } else {
    fits_ = std::make_unique<FitsImage>(file_, framing_, selection, label);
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

std::string ImageOutput::to_png(const SkyPicture& picture) const {
  if (label_.beam_frequency) return picture.to_png_in_decibels();
  // Another program's residual has no history of ours, but its troughs rival its peaks.
  const auto is_deep = [&](double value) { return value < -0.6 * std::abs(peak_); };
  const bool about_zero = label_.about_zero || std::ranges::any_of(picture.values(), is_deep);
  return picture.to_png(about_zero ? ColourScale::about_zero(picture.values())
                                   : ColourScale::for_sky(picture.values()));
}

void ImageOutput::finish(ImageSummary& summary) {
  if (picture_) file_.write(0, to_png(*picture_));
  if (fits_) fits_->close();
  file_.commit();
  summary.peak = peak_;
  summary.peak_position = position_of(framing_.image(), static_cast<double>(peak_place_[0]),
                                      static_cast<double>(peak_place_[1]));
  summary.rms = std::sqrt(squares_ / count_);
}

}  // namespace skymodel::commands
