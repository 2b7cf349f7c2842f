#include "io/beams/beams.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/telescope/beams/by_antenna.hpp"
#include "io/beams/array.hpp"
#include "io/beams/beam.hpp"
#include "io/beams/choice.hpp"
#include "io/beams/stations.hpp"
#include "io/hash.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

std::unique_ptr<const Beam> open_beam(const std::string& text, const FileOptions& options,
                                      const BlockSource& source) {
  if (auto beam = named_beam(text, source.description())) return beam;
  if (auto beam = open_station_beam(text, options, source)) return beam;
  if (auto beam = open_file_beam(text, options, source.description())) return beam;
  fail(ErrorKind::usage,
       "there is no such file, and the built-in beams are auto, gaussian:FWHM, airy, dipole, "
       "meerkat, evla, vla, gmrt, atca, wsrt, alma, lofar, oskar and mwa; a pattern such as "
       "'beam_$(corr)_$(reim).fits' needs its single quotes");
}

}  // namespace

struct Beams::Parts {
  /// Antennas that share a term.
  struct Group {
    bool operator==(const Group&) const = default;

    std::size_t beam;
    double diameter;
  };

  Parts(FileOptions given, const BlockSource& source)
      : options(std::move(given)), file(source.description()) {
    stated_pointing(options, {});
    if (options.beams.empty()) return;
    choice = choose_beams(options.beams, file);
    for (const std::string& text : choice.beams) {
      beams.push_back(
          at_place("--beam " + quote(text), [&] { return open_beam(text, options, source); }));
    }
    const std::vector<Antenna> antennas = padded_antennas(file);
    for (std::size_t index = 0; index < antennas.size(); ++index) {
      const std::size_t beam = choice.of_antenna[index];
      const Group group = {beam, beams[beam]->uses_diameter() ? antennas[index].diameter : 0};
      // A nameless entry with no place stands for no antenna, and can join any group.
      const bool real = !antennas[index].name.empty() ||
                        (index < file.antennas.size() && antennas[index].diameter > 0);
      const auto found = real ? std::ranges::find(groups, group) : groups.begin();
      group_of_antenna.push_back(found - groups.begin());
      if (real && found == groups.end()) groups.push_back(group);
    }
    if (groups.empty()) groups.push_back({0, 0});
  }

  std::size_t count(Beam::Kind kind) const {
    return std::ranges::count_if(beams, [&](const auto& beam) { return beam->kind() == kind; });
  }

  /// Whether the feeds' rotation can act once for the whole sky.
  bool rotates_after_sum() const {
    return options.feed_rotation && count(Beam::Kind::round) == beams.size();
  }

  bool follows_mounts() const {
    return count(Beam::Kind::dish) > 0 || rotates_after_sum() ||
           (options.feed_rotation && count(Beam::Kind::round) > 0);
  }

  bool replace_feed_angles() const {
    return options.feed_rotation || count(Beam::Kind::with_feeds) + count(Beam::Kind::power) > 0;
  }

  /// What must go with a beam, so that the feeds act just once. May be null.
  std::shared_ptr<const JonesTerm> feeds_for(Beam::Kind kind, const Field& field,
                                             const SpectralSetup& setup) const {
    using enum Beam::Kind;
    if (!replace_feed_angles() || rotates_after_sum() || kind == with_feeds) return nullptr;
    if (options.feed_rotation && kind == dish) return nullptr;
    const bool circular = has_circular_feeds(setup, file);
    if (options.feed_rotation && kind == round)
      return feed_rotation(mounts_of(field, circular, file, options), false);
    if (!options.feed_rotation && file.feeds == FeedLayout::plain) return nullptr;
    return fixed_feeds(antennas_with_receptors(file, options, circular), circular);
  }

  FileOptions options;
  const Description& file;
  BeamChoice choice;
  std::vector<std::unique_ptr<const Beam>> beams;  ///< For each of the choice's.
  std::vector<Group> groups;
  std::vector<std::size_t> group_of_antenna;
};

Beams::Beams(const FileOptions& options, const BlockSource& source)
    : parts_(std::make_unique<Parts>(options, source)) {}

Beams::~Beams() = default;

JonesTerms Beams::terms_for(const Field& field, const SpectralSetup& setup,
                            const std::vector<double>& frequencies) const {
  const Parts& it = *parts_;
  JonesTerms of_groups;
  for (const Parts::Group& group : it.groups) {
    const Beam& beam = *it.beams[group.beam];
    JonesTerms factors = {at_place("--beam " + quote(it.choice.beams[group.beam]), [&] {
      return beam.term_for({it.file, it.options, field, setup, frequencies, group.diameter});
    })};
    if (const auto feeds = it.feeds_for(beam.kind(), field, setup))
      factors.insert(beam.kind() == Beam::Kind::power ? factors.begin() : factors.end(), feeds);
    of_groups.push_back(product_of(factors));
  }
  JonesTerms terms;
  if (!of_groups.empty()) terms.push_back(by_antenna(of_groups, it.group_of_antenna));
  if (it.rotates_after_sum()) {
    const bool circular = has_circular_feeds(setup, it.file);
    terms.push_back(feed_rotation(mounts_of(field, circular, it.file, it.options), true));
  }
  return terms;
}

bool Beams::replace_feed_angles() const {
  return parts_->replace_feed_angles();
}

bool Beams::lack_phases() const {
  return parts_->count(Beam::Kind::power) > 0;
}

bool Beams::repeat_an_edge() const {
  return std::ranges::any_of(parts_->beams, &Beam::repeats_its_edge);
}

std::string Beams::name() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < parts_->beams.size(); ++index) {
    names.push_back(parts_->beams[index]->name());
    std::set<double> diameters;
    for (const auto& [beam, diameter] : parts_->groups) {
      if (beam == index && diameter > 0) diameters.insert(diameter);
    }
    if (!diameters.empty()) names.back() += fmt::format(" ({:g} m)", fmt::join(diameters, ", "));
    if (parts_->beams.size() == 1) break;
    const std::span listed(parts_->choice.of_antenna.data(), parts_->file.antennas.size());
    const auto count = std::ranges::count(listed, index);
    names.back() += fmt::format(" for {} antenna{}", count, count == 1 ? "" : "s");
  }
  return fmt::format("{}", fmt::join(names, "; "));
}

std::string Beams::fingerprint() const {
  const Parts& it = *parts_;
  if (it.beams.empty() && !it.options.feed_rotation) return {};
  Hash hash;
  for (const auto& beam : it.beams) {
    for (const unsigned char letter : beam->fingerprint() + '\n') hash.add(letter);
  }
  if (it.beams.size() > 1) {
    for (const std::size_t beam : it.choice.of_antenna) hash.add(static_cast<double>(beam));
  }
  if (const auto pointing = stated_pointing(it.options, {})) {
    hash.add({pointing->ra, pointing->dec});
  } else if (!it.options.pointing.empty()) {
    hash.add(1);
  }
  if (it.options.feed_rotation) hash.add(2);
  return fmt::format("{:016x}", hash.value());
}

Warnings Beams::warnings(std::span<const Field* const> fields) const {
  const Parts& it = *parts_;
  Warnings all = it.follows_mounts() ? doubts_about_mounts(it.file) : Warnings();
  for (const auto& beam : it.beams) std::ranges::copy(beam->warnings(), std::back_inserter(all));
  const auto is_pointed = [](const auto& beam) { return beam->takes("--pointing"); };
  if (std::ranges::any_of(it.beams, is_pointed)) {
    const bool steered = std::ranges::any_of(it.beams, &Beam::steers_itself);
    if (const auto doubt = doubt_about_pointing(fields, it.file, it.options, steered))
      all.push_back(*doubt);
  }
  if (it.options.feed_rotation && !it.follows_mounts()) {
    all.push_back(warning("no-effect",
                          "--feed-rotation has no effect on a beam that is fixed to the ground"));
  }
  const auto check_use = [&](std::string_view option, const std::string& value) {
    const auto takes = [&](const auto& beam) { return beam->takes(option); };
    if (value.empty() || std::ranges::any_of(it.beams, takes)) return;
    all.push_back(warning("no-effect", "{} has no effect on this beam", option));
  };
  if (!it.follows_mounts()) check_use("--pointing", it.options.pointing);
  check_use("--beam-interpolation", it.options.beam_interpolation);
  check_use("--beam-flip", it.options.beam_flip);
  check_use("--beam-mode", it.options.beam_mode);
  check_use("--beam-data", it.options.beam_data.string());
  return all;
}

std::shared_ptr<const JonesTerm> Beams::coverage_for(const Field& field) const {
  JonesTerms terms;
  for (const auto& beam : parts_->beams) {
    if (auto term = beam->coverage_for(field, parts_->file, parts_->options))
      terms.push_back(std::move(term));
  }
  return terms.empty() ? nullptr : product_of(terms);
}

}  // namespace skymodel::io
