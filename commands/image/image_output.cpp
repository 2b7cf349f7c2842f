#include "commands/image/image_output.hpp"

#include <fitsio.h>
#include <fmt/core.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/image.hpp"

namespace skymodel::commands {

/// A Stokes I image about a field's phase centre, written a few rows at a time.
class FitsImage {
 public:
  FitsImage(const io::PendingFile& file, const Framing& framing, const io::Selection& selection,
            std::optional<double> beam_frequency)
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
    std::array shape = {width_, width_, 1LL, 1LL};
    fits_resize_imgll(opened, FLOAT_IMG, shape.size(), shape.data(), &status_);
    text("BUNIT", beam_frequency ? "" : "JY/BEAM");
    describe_sky(framing, *selection.fields.front());
    beam_frequency ? axis(3, "FREQ", "Hz", 0, *beam_frequency, 1) : describe_frequencies(selection);
    axis(4, "STOKES", "", 0, 1, 1);
    text("OBJECT", selection.fields.front()->name);
    text("TELESCOP", selection.description.telescope);
    text("ORIGIN", "skymodel " SKYMODEL_VERSION);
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
  void describe_sky(const Framing& framing, const io::Field& field) {
    const Direction centre = field.centre.value_or(Direction());
    const double ra = centre.ra - 2 * pi * std::floor(centre.ra / (2 * pi));
    axis(1, field.centre ? "RA---SIN" : "EAST", "deg", framing.size / 2, ra / degree,
         -framing.scale / degree);
    axis(2, field.centre ? "DEC--SIN" : "NORTH", "deg", framing.size / 2, centre.dec / degree,
         framing.scale / degree);
    if (!field.centre) return;
    number("LONPOLE", 180);
    if (lower_case(field.frame) == "icrs") return text("RADESYS", "ICRS");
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

ImageOutput::ImageOutput(const io::FileOptions& options, const Framing& framing,
                         const io::Selection& selection, std::optional<double> beam_frequency)
    : framing_(framing),
      is_beam_(beam_frequency.has_value()),
      file_({.path = options.output,
             .overwrite = options.force,
             .lock = std::make_shared<io::OutputLock>(options.output, options.wait)},
            is_png(options.output) ? 0 : 4 * framing.size * framing.size) {
  if (is_png(options.output)) {
    picture_.emplace(framing, selection.fields.front()->centre);
  } else {
    fits_ = std::make_unique<FitsImage>(file_, framing, selection, beam_frequency);
  }
}

ImageOutput::~ImageOutput() = default;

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
  if (picture_)
    file_.write(0, is_beam_ ? picture_->to_png_in_decibels() : picture_->to_png(picture_->range()));
  if (fits_) fits_->close();
  file_.commit();
  summary.peak = peak_;
  summary.peak_position = position_of(framing_.image(), static_cast<double>(peak_place_[0]),
                                      static_cast<double>(peak_place_[1]));
  summary.rms = std::sqrt(squares_ / count_);
}

}  // namespace skymodel::commands
