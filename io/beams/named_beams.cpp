#include <algorithm>
#include <functional>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/telescope/beams/round_beam.hpp"
#include "io/beams/array.hpp"
#include "io/beams/beam.hpp"
#include "io/beams/published_beams.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

using RoundPatternPointer = std::shared_ptr<const RoundPattern>;

class RoundDish : public Beam {
 public:
  RoundDish(std::string name, RoundPatternPointer pattern)
      : name_(std::move(name)), pattern_(std::move(pattern)) {}

  Kind kind() const override { return Kind::round; }
  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    return round_beam(pattern_, pointing_of(use.field, use.file, use.options));
  }
  std::string name() const override { return name_; }

 private:
  std::string name_;
  RoundPatternPointer pattern_;
};

/// A round beam that follows from each antenna's diameter.
class SizedDish : public Beam {
 public:
  using Maker = RoundPatternPointer (*)(double diameter);

  SizedDish(std::string name, Maker maker) : name_(std::move(name)), maker_(maker) {}

  Kind kind() const override { return Kind::round; }
  bool uses_diameter() const override { return true; }
  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    return round_beam(maker_(use.diameter), pointing_of(use.field, use.file, use.options));
  }
  std::string name() const override { return name_; }

 private:
  std::string name_;
  Maker maker_;
};

RoundPatternPointer airy_of_diameter(double diameter) {
  if (diameter > 0) return airy_pattern(diameter, 0);
  fail(ErrorKind::input,
       "the file does not give every antenna's diameter; give it in metres, as in --beam airy:25");
}

/// CASA's effective diameters and blockage, for the 12 m and the 7 m antennas.
RoundPatternPointer alma_of_diameter(double diameter) {
  return airy_pattern(diameter > 0 && diameter < 9.5 ? 6.25 : 10.7, 0.75);
}

class ShortDipoles : public Beam {
 public:
  Kind kind() const override { return Kind::dipole; }
  bool takes(std::string_view /*option*/) const override { return false; }
  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    return ground_beam(dipole_pattern(), {.axes = axes_of(use.field, use.file),
                                          .ground = ground_at(array_centre(use.file))});
  }
  std::string name() const override { return "dipole"; }
};

std::unique_ptr<const Beam> gaussian_beam(std::string_view text) {
  const std::size_t at = text.find('@');
  const std::string_view width = trim(text.substr(0, at));
  const double fwhm = to_angular_size(width).value_or(0);
  if (!(fwhm >= milliarcsecond && fwhm <= 2 * pi)) {
    fail(ErrorKind::usage,
         "the FWHM must be from 1mas to 360deg, as in gaussian:1.2deg or gaussian:32arcmin@1.4GHz");
  }
  std::string name = fmt::format("gaussian:{:.12g}deg", fwhm / degree);
  double frequency = 0;
  if (at != std::string_view::npos) {
    frequency = to_scaled(lower_case(trim(text.substr(at + 1))),
                          {{"", 1}, {"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", 1e9}})
                    .value_or(0);
    if (!(frequency >= 1e5 && frequency <= 1e14)) {
      fail(ErrorKind::usage,
           "the frequency must be from 100kHz to 1e14Hz, as in gaussian:32arcmin@1.4GHz");
    }
    name += fmt::format("@{:.12g}MHz", frequency / 1e6);
  }
  return std::make_unique<RoundDish>(name, gaussian_pattern(fwhm, frequency));
}

std::unique_ptr<const Beam> airy_beam(std::string_view text) {
  const auto metres = [](std::string_view part) {
    return to_scaled(trim(part), {{"", 1}, {"m", 1}}).value_or(-1);
  };
  const std::size_t comma = text.find(',');
  const double diameter = metres(text.substr(0, comma));
  const double blockage = comma == std::string_view::npos ? 0 : metres(text.substr(comma + 1));
  if (!(blockage >= 0 && blockage < diameter && diameter <= 1e5)) {
    fail(ErrorKind::usage,
         "give a diameter of up to 1e5 metres, and then any smaller blockage, as in airy:25,2.36");
  }
  std::string name = fmt::format("airy:{:.12g}", diameter);
  if (blockage > 0) name += fmt::format(",{:.12g}", blockage);
  return std::make_unique<RoundDish>(name, airy_pattern(diameter, blockage));
}

}  // namespace

std::unique_ptr<const Beam> named_beam(std::string_view text, const Description& file) {
  const std::size_t colon = text.find(':');
  const std::string word = lower_case(trim(text.substr(0, colon)));
  const bool bare = colon == std::string_view::npos;
  const std::string_view values = bare ? "" : trim(text.substr(colon + 1));
  if (word == "gaussian") return gaussian_beam(values);
  if (word == "airy" && !bare) return airy_beam(values);
  if (word == "airy") return std::make_unique<SizedDish>(word, airy_of_diameter);
  if (word == "meerkat") return meerkat_beam(values, file);
  if (!bare) return nullptr;
  if (word == "dipole") return std::make_unique<ShortDipoles>();
  if (word == "alma") return std::make_unique<SizedDish>(word, alma_of_diameter);
  return fitted_beam(word);
}

}  // namespace skymodel::io
