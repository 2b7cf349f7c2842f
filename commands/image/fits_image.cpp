#include "commands/image/fits_image.hpp"

#include <bit>

#include <arpa/inet.h>
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace skymodel::pictures {
namespace {

constexpr std::size_t fits_block = 2880;

class FitsHeader {
 public:
  void card(std::string_view key, std::string_view value) {
    cards_ += fmt::format("{:8}= {:70}", key, value);
  }
  void count(std::string_view key, long long value) { card(key, fmt::format("{:20}", value)); }
  void number(std::string_view key, double value) { card(key, fmt::format("{:23.16E}", value)); }

  /// What FITS cannot hold becomes a question mark, and a long text is cut short.
  void text(std::string_view key, std::string_view value) {
    std::string plain;
    for (const char letter : value) {
      if (plain.size() >= 66) break;
      plain.append(letter == '\'' ? 2 : 1, letter >= ' ' && letter <= '~' ? letter : '?');
    }
    card(key, fmt::format("'{:8}'", plain));
  }

  void axis(int index, std::string_view type, std::string_view unit, std::size_t pixel,
            double value, double step) {
    text(fmt::format("CTYPE{}", index), type);
    text(fmt::format("CUNIT{}", index), unit);
    number(fmt::format("CRPIX{}", index), static_cast<double>(pixel + 1));
    number(fmt::format("CRVAL{}", index), value);
    number(fmt::format("CDELT{}", index), step);
  }

  std::string finish() const {
    return fmt::format("{:{}}", cards_ + "END", round_up(cards_.size() + 80, fits_block));
  }

 private:
  std::string cards_;
};

/// A field with no fixed centre gets plain offsets.
void describe_sky(FitsHeader& header, const Framing& framing, const io::Field& field) {
  const Direction centre = field.centre.value_or(Direction());
  const double ra = centre.ra - 2 * pi * std::floor(centre.ra / (2 * pi));
  header.axis(1, field.centre ? "RA---SIN" : "EAST", "deg", framing.size / 2, ra / degree,
              -framing.scale / degree);
  header.axis(2, field.centre ? "DEC--SIN" : "NORTH", "deg", framing.size / 2, centre.dec / degree,
              framing.scale / degree);
  if (!field.centre) return;
  header.number("LONPOLE", 180);
  if (lower_case(field.frame) == "icrs") return header.text("RADESYS", "ICRS");
  header.text("RADESYS", centre.frame == Frame::j2000 ? "FK5" : "FK4");
  header.number("EQUINOX", centre.frame == Frame::j2000 ? 2000 : 1950);
}

/// From the lower edge of the lowest channel to the upper edge of the highest.
void describe_setup(FitsHeader& header, const io::Selection& selection) {
  double low = selection.lowest_frequency;
  double high = selection.highest_frequency;
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    if (selection.setups[setup].rows == 0) continue;
    const std::vector<double> centres = selection.selected(setup, &io::SpectralSetup::frequencies);
    const std::vector<double> widths = selection.selected(setup, &io::SpectralSetup::widths);
    for (std::size_t channel = 0; channel < widths.size(); ++channel) {
      low = std::min(low, centres[channel] - widths[channel] / 2);
      high = std::max(high, centres[channel] + widths[channel] / 2);
    }
  }
  header.axis(3, "FREQ", "Hz", 0, (low + high) / 2, high > low ? high - low : 1);
}

}  // namespace

FitsImage::FitsImage(const io::PendingFile& file, const Framing& framing,
                     const io::Selection& selection)
    : file_(file), width_(framing.size) {
  FitsHeader header;
  header.card("SIMPLE", fmt::format("{:>20}", 'T'));
  header.count("BITPIX", -32);
  header.count("NAXIS", 4);
  for (int axis = 1; axis <= 4; ++axis) {
    header.count(fmt::format("NAXIS{}", axis), axis <= 2 ? static_cast<long long>(width_) : 1);
  }
  header.text("BUNIT", "JY/BEAM");
  describe_sky(header, framing, *selection.fields.front());
  describe_setup(header, selection);
  header.axis(4, "STOKES", "", 0, 1, 1);
  header.text("OBJECT", selection.fields.front()->name);
  header.text("TELESCOP", selection.description.telescope);
  header.text("ORIGIN", "skymodel " SKYMODEL_VERSION);
  const std::string cards = header.finish();
  data_start_ = cards.size();
  file.write(0, cards);
  file.extend_to(data_start_ + round_up(width_ * width_ * sizeof(float), fits_block));
}

void FitsImage::add_rows(std::size_t first, std::span<const double> pixels) const {
  std::vector<std::uint32_t> row(width_);
  const std::span bytes(reinterpret_cast<const char*>(row.data()), width_ * sizeof(float));
  for (std::size_t y = 0; y * width_ < pixels.size(); ++y) {
    std::ranges::transform(pixels.subspan(y * width_, width_), row.begin(), [](double pixel) {
      return htonl(std::bit_cast<std::uint32_t>(static_cast<float>(pixel)));
    });
    file_.write(data_start_ + (first + y) * bytes.size(), bytes);
  }
}

}  // namespace skymodel::pictures
