#include "io/beams/published_beams.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/telescope/beams/published.hpp"
#include "io/beams/array.hpp"

namespace skymodel::io {
namespace {

void require_in_bands(std::span<const ReceiverBand> bands, const std::vector<double>& frequencies) {
  for (const double frequency : frequencies) {
    if (std::ranges::any_of(bands, [&](const auto& it) { return it.holds(frequency); })) continue;
    std::vector<std::string> spans;
    for (std::size_t index = 0; index < bands.size(); ++index) {
      const double low = bands[index].low;
      while (index + 1 < bands.size() && bands[index + 1].low <= bands[index].high) ++index;
      spans.push_back(fmt::format("{:g} to {:g}", low / 1e6, bands[index].high / 1e6));
    }
    fail(ErrorKind::input,
         "the fits are for {} MHz, and do not cover the channel at {:.9g} MHz; choose other "
         "windows with --window, or use airy, gaussian:FWHM@FREQ or a beam file",
         fmt::join(spans, ", "), frequency / 1e6);
  }
}

class FittedDish : public Beam {
 public:
  FittedDish(std::string name, RoundFit fit) : name_(std::move(name)), fit_(std::move(fit)) {}

  Kind kind() const override { return Kind::round; }
  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    require_in_bands(fit_.bands, use.frequencies);
    return round_beam(fit_.pattern, pointing_of(use.field, use.file, use.options));
  }
  std::shared_ptr<const JonesTerm> coverage_for(const Field& field, const Description& file,
                                                const FileOptions& options) const override {
    return round_beam(top_hat_pattern(fit_.reach), pointing_of(field, file, options));
  }
  std::string name() const override { return name_; }

 private:
  std::string name_;
  RoundFit fit_;
};

class MeerkatDish : public Beam {
 public:
  MeerkatDish(const MeerkatBand& band, Warnings warnings)
      : band_(band), warnings_(std::move(warnings)) {}

  Kind kind() const override { return Kind::dish; }
  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    require_in_bands({&band_.frequencies, 1}, use.frequencies);
    require_feeds("xy", use.setup);
    return turning_beam(band_.pattern, false, use);
  }
  std::string name() const override { return fmt::format("meerkat ({} band)", band_.name); }
  Warnings warnings() const override { return warnings_; }

 private:
  const MeerkatBand& band_;
  Warnings warnings_;
};

}  // namespace

std::unique_ptr<const Beam> fitted_beam(const std::string& name) {
  static const std::map<std::string, RoundFit (*)()> fits = {{"atca", atca_fit},
                                                             {"evla", evla_fit},
                                                             {"gmrt", gmrt_fit},
                                                             {"vla", vla_fit},
                                                             {"wsrt", wsrt_fit}};
  const auto found = fits.find(name);
  return found == fits.end() ? nullptr : std::make_unique<FittedDish>(name, found->second());
}

std::unique_ptr<const Beam> meerkat_beam(std::string_view band, const Description& file) {
  const std::span<const MeerkatBand> bands = meerkat_bands();
  if (!band.empty()) {
    const auto name_of = [](const MeerkatBand& it) { return lower_case(it.name); };
    const auto named = std::ranges::find(bands, lower_case(band), name_of);
    if (named == bands.end()) fail(ErrorKind::usage, "MeerKAT's bands are UHF, L and S");
    return std::make_unique<MeerkatDish>(*named, Warnings());
  }
  const auto channels_in = [&](const MeerkatBand& it) {
    std::size_t count = 0;
    for (const SpectralSetup& setup : file.setups) {
      for (const double frequency : setup.frequencies)
        count += it.frequencies.holds(frequency) ? 1 : 0;
    }
    return count;
  };
  const MeerkatBand& best = *std::ranges::max_element(bands, {}, channels_in);
  Warnings warnings;
  for (const MeerkatBand& other : bands) {
    if (&other == &best || channels_in(other) < channels_in(best)) continue;
    warnings.push_back(
        warning("assumed-band",
                "these channels could be in MeerKAT's {} band or its {} band, and "
                "are taken as the first; say which with --beam meerkat:{} or meerkat:{}",
                best.name, other.name, lower_case(best.name), lower_case(other.name)));
  }
  return std::make_unique<MeerkatDish>(best, std::move(warnings));
}

}  // namespace skymodel::io
