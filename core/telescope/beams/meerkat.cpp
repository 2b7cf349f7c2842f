#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/each_isa.hpp"
#include "core/base/units.hpp"
#include "core/telescope/beams/meerkat_tables.hpp"
#include "core/telescope/beams/published.hpp"

namespace skymodel {
namespace {

/// The Taylor series of sin(pi x) / (pi x) in x^2, highest power first. It is exact in double for
/// |x| up to a half.
constexpr auto sinc_series = [] {
  std::array<double, 10> series = {};
  double term = 1;
  for (std::size_t power = 0; power < series.size(); ++power) {
    series[series.size() - 1 - power] = term;
    term *= -pi * pi / static_cast<double>((2 * power + 2) * (2 * power + 3));
  }
  return series;
}();

/// cos(pi r) / (1 - 4 r^2), the voltage of an aperture that is lit as a cosine.
SKYMODEL_FOR_EACH_ISA
void cosine_taper(const Offsets& __restrict offsets, const MeerkatLobe& lobe,
                  PerDirection& __restrict voltages) {
  constexpr double r_per_fwhm = 1.1889647809329453;
  const double x0 = lobe.x * arcminute;
  const double y0 = lobe.y * arcminute;
  const double x_scale = r_per_fwhm / (lobe.fwhm_x * arcminute);
  const double y_scale = r_per_fwhm / (lobe.fwhm_y * arcminute);
  for (std::size_t index = 0; index < offsets.count; ++index) {
    const double x = (offsets.x[index] - x0) * x_scale;
    const double y = (offsets.y[index] - y0) * y_scale;
    const double r = std::sqrt(x * x + y * y);
    // It is sin(pi u) / (4 u (1 + u)) with u = r - 1/2, which is no 0 / 0 as a sinc.
    const int whole = static_cast<int>(r);
    const double u = r - 0.5;
    const double fraction = u - whole;
    double sinc = 0;
    for (const double term : sinc_series) sinc = sinc * (fraction * fraction) + term;
    const double above = r < 1 ? 1 : fraction * (1 - 2 * (whole & 1));
    const double below = r < 1 ? 1 : u;
    voltages[index] = pi / 4 * sinc * above / (below * (1 + u));
  }
}

class MeerkatPattern : public Pattern {
 public:
  explicit MeerkatPattern(std::span<const MeerkatFit> fits) : fits_(fits) {}

  void evaluate(const Offsets& offsets, std::span<const double> frequencies,
                std::span<Matrices> values) const override {
    for (std::size_t index = 0; index < frequencies.size(); ++index) {
      values[index] = {};
      cosine_taper(offsets, lobe_at(frequencies[index], 0), values[index].real[0]);
      cosine_taper(offsets, lobe_at(frequencies[index], 1), values[index].real[3]);
    }
  }

  std::vector<double> frequency_breaks() const override {
    std::vector<double> breaks;
    for (const MeerkatFit& fit : fits_) breaks.push_back(1e6 * fit.megahertz);
    return breaks;
  }

 private:
  /// Linear between the fits, and constant beyond them.
  MeerkatLobe lobe_at(double frequency, std::size_t feed) const {
    const double megahertz = frequency / 1e6;
    const auto above = std::ranges::upper_bound(fits_.begin() + 1, fits_.end() - 1, megahertz, {},
                                                &MeerkatFit::megahertz);
    const MeerkatFit& below = *(above - 1);
    const double t =
        std::clamp((megahertz - below.megahertz) / (above->megahertz - below.megahertz), 0.0, 1.0);
    const MeerkatLobe& a = below.feeds.at(feed);
    const MeerkatLobe& b = above->feeds.at(feed);
    return {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t), std::lerp(a.fwhm_x, b.fwhm_x, t),
            std::lerp(a.fwhm_y, b.fwhm_y, t)};
  }

  std::span<const MeerkatFit> fits_;
};

}  // namespace

std::span<const MeerkatBand> meerkat_bands() {
  // Each is a little wider than the receiver's nominal band, as real windows are.
  static const auto bands = std::to_array<MeerkatBand>(
      {{"L", {830e6, 1760e6}, std::make_shared<MeerkatPattern>(meerkat_l_fits)},
       {"UHF", {525e6, 1120e6}, std::make_shared<MeerkatPattern>(meerkat_uhf_fits)},
       {"S", {1720e6, 3600e6}, std::make_shared<MeerkatPattern>(meerkat_s_fits)}});
  return bands;
}

}  // namespace skymodel
