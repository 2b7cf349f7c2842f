#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/telescope/beams/round_beam.hpp"
#include "io/beams/array.hpp"
#include "io/beams/beam.hpp"
#include "io/beams/beam_file.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

using Rule = SampledPlanes::Rule;

Rule rule_for(const FileOptions& options, Rule usual) {
  if (options.beam_interpolation.empty()) return usual;
  if (options.beam_interpolation == "linear") return Rule::linear;
  if (options.beam_interpolation == "cubic") return Rule::cubic;
  fail(ErrorKind::usage, "--beam-interpolation must be linear or cubic, not {}",
       quote(options.beam_interpolation));
}

WantedPlanes planes_for(const Description& file, Rule rule) {
  // A sample's weight in a spline falls by 0.27 with each plane, which makes this 1e-12.
  WantedPlanes wanted = {INFINITY, 0, rule == Rule::cubic ? 21U : 0U};
  for (const SpectralSetup& setup : file.setups) {
    for (const double frequency : setup.frequencies) {
      wanted.lowest = std::min(wanted.lowest, frequency);
      wanted.highest = std::max(wanted.highest, frequency);
    }
  }
  return wanted;
}

class FileBeam : public Beam {
 public:
  std::string name() const override { return name_; }
  std::string fingerprint() const override {
    return fmt::format("file {:016x} {} {}", file_.contents.value(), static_cast<int>(rule_),
                       flips_);
  }

 protected:
  FileBeam(std::string name, BeamFile file, Rule rule)
      : name_(std::move(name)), file_(std::move(file)), rule_(rule) {}

  std::vector<double> kept_frequencies() const {
    const auto kept = std::span(file_.frequencies).subspan(file_.kept.first, file_.kept.count);
    return {kept.begin(), kept.end()};
  }

  /// The data may go beyond the planes by this factor.
  void require_band(const Use& use, double beyond) const {
    const double low = file_.frequencies.front();
    const double high = file_.frequencies.back();
    for (const double frequency : use.frequencies) {
      if (frequency * beyond >= low && frequency <= high * beyond) continue;
      fail(ErrorKind::input,
           "its planes go from {:.9g} to {:.9g} MHz, and do not cover the channel at {:.9g} MHz; "
           "use a beam that does, or choose other windows with --window",
           low / 1e6, high / 1e6, frequency / 1e6);
    }
  }

  std::string name_;
  BeamFile file_;
  Rule rule_;
  std::string flips_;
  std::shared_ptr<const Pattern> pattern_;
};

class CubeBeam : public FileBeam {
 public:
  CubeBeam(std::string name, BeamFile file, Rule rule, const std::string& flips)
      : FileBeam(std::move(name), std::move(file), rule) {
    if (!is_one_of(flips, {"", "l", "m", "lm"}))
      fail(ErrorKind::usage, "--beam-flip must be l, m or lm, not {}", quote(flips));
    flips_ = flips;
    const auto flipped = [&](const SampleAxis& it, std::string_view letter) {
      return contains(flips, letter) ? SampleAxis{-it.first, -it.step, it.count} : it;
    };
    pattern_ = cube_pattern(std::exchange(file_.samples, {}), flipped(file_.x, "l"),
                            flipped(file_.y, "m"), kept_frequencies(), rule);
  }

  Kind kind() const override { return Kind::dish; }
  bool takes(std::string_view option) const override {
    return is_one_of(option, {"--pointing", "--beam-interpolation", "--beam-flip"});
  }
  bool repeats_its_edge() const override { return true; }

  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    require_band(use, 1.5);
    require_feeds(file_.feeds, use.setup);
    return turning_beam(pattern_, file_.feeds == "rl", use);
  }

  /// The largest circle that stays within the image as that turns.
  std::shared_ptr<const JonesTerm> coverage_for(const Field& field, const Description& file,
                                                const FileOptions& options) const override {
    const auto reach = [](const SampleAxis& it) {
      return std::min(-std::min(it.first, it.last()), std::max(it.first, it.last()));
    };
    const auto radius = [sine = std::min(reach(file_.x), reach(file_.y)),
                         low = file_.frequencies.front(),
                         high = file_.frequencies.back()](double at) {
      return std::asin(std::clamp(sine * std::clamp(at, low, high) / at, 0.0, 1.0));
    };
    return round_beam(top_hat_pattern(radius), pointing_of(field, file, options));
  }
};

class UvBeam : public FileBeam {
 public:
  UvBeam(std::string name, BeamFile file, Rule rule, const Description& data)
      : FileBeam(std::move(name), std::move(file), rule), data_(data) {
    pattern_ = polar_pattern(std::exchange(file_.samples, {}), file_.x, file_.y, kept_frequencies(),
                             rule, is_power());
  }

  Kind kind() const override { return is_power() ? Kind::power : Kind::with_feeds; }
  bool takes(std::string_view option) const override { return option == "--beam-interpolation"; }

  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    require_band(use, 1 + 1e-7);
    if (file_.feeds != "i") require_feeds(file_.feeds, use.setup);
    if (!is_one_of(file_.mount, {"", "fixed", "phased", "other"}) &&
        use.field.phasing == Phasing::fixed) {
      fail(ErrorKind::unsupported,
           "a UVBeam stays fixed to the ground, but this one's MNTSTA is {}; for dishes that "
           "track, give the beam as eight FITS cubes",
           quote(file_.mount));
    }
    // Stokes parameters do not say which feed was called X.
    const bool swapped = has_label({&use.setup, 1}, Correlation::i, Correlation::v)
                             ? file_.x_points_east.value_or(false)
                             : has_swapped_feeds(use.setup);
    return ground_beam(pattern_, {.axes = axes_of(use.field, use.file),
                                  .ground = ground_at(array_centre(use.file)),
                                  .swapped = is_linear() && swapped,
                                  .circular = !is_linear() && file_.feeds != "i",
                                  .has_vectors = !is_power()});
  }

  std::shared_ptr<const JonesTerm> coverage_for(const Field& field, const Description& file,
                                                const FileOptions& /*options*/) const override {
    const double reach = file_.y.last();
    if (reach > pi / 2 - 1e-9) return nullptr;
    return round_beam(top_hat_pattern([reach](double) { return reach; }),
                      pointing_of(field, file, {.pointing = "zenith"}));
  }

  Warnings warnings() const override {
    const auto disagrees = [&](const SpectralSetup& setup) {
      const auto label = std::ranges::find(setup.labels, Correlation::xx);
      return label != setup.labels.end() && has_swapped_feeds(setup) != file_.x_points_east;
    };
    if (!is_linear() || !file_.x_points_east || data_.feeds != FeedLayout::plain ||
        std::ranges::none_of(data_.setups, disagrees)) {
      return {};
    }
    return {warning("beam-feeds",
                    "the X feed of {} points {} and the data's {}, but the beam's X is used for "
                    "the data's; if the data's is mislabelled, give --x-feed",
                    quote(name_), *file_.x_points_east ? "east" : "north",
                    *file_.x_points_east ? "north" : "east")};
  }

 private:
  bool is_power() const { return file_.type == BeamFile::Type::power; }
  bool is_linear() const { return file_.feeds.find_first_of("xy") != std::string::npos; }

  const Description& data_;
};

}  // namespace

std::unique_ptr<const Beam> open_file_beam(const std::string& text, const FileOptions& options,
                                           const Description& file) {
  std::error_code missing;
  if (std::filesystem::exists(text, missing)) {
    const Rule rule = rule_for(options, Rule::cubic);
    return std::make_unique<UvBeam>(text, read_uvbeam(text, planes_for(file, rule)), rule, file);
  }
  if (!is_cube_pattern(text)) return nullptr;
  const Rule rule = rule_for(options, Rule::linear_modulus);
  const bool circular = !file.setups.empty() && has_circular_feeds(file.setups.front(), file);
  return std::make_unique<CubeBeam>(text, read_jones_cubes(text, circular, planes_for(file, rule)),
                                    rule, options.beam_flip);
}

}  // namespace skymodel::io
