#include "pipeline/job_terms.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "engine/plan_cache.hpp"
#include "io/beams/beams.hpp"
#include "io/hash.hpp"
#include "pipeline/gains/matching.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {
namespace {

bool wants_beams(const FileOptions& options) {
  return !options.beams.empty() || options.feed_rotation;
}

/// The options that say how a beam is to be read, each with its value.
std::vector<std::pair<std::string, std::string>> beam_settings(const FileOptions& options) {
  std::vector<std::pair<std::string, std::string>> settings = {
      {"--beam-mode", options.beam_mode},
      {"--beam-interpolation", options.beam_interpolation},
      {"--beam-flip", options.beam_flip},
      {"--pointing", options.pointing}};
  std::erase_if(settings, [](const auto& it) { return it.second.empty(); });
  return settings;
}

TermMark beam_mark(const Beams& beams, const FileOptions& options) {
  Hash hash;
  for (const unsigned char byte : beams.fingerprint()) hash.add(byte);
  std::string words;
  for (const std::string& beam : options.beams) words += " --beam " + beam;
  for (const auto& [name, value] : beam_settings(options))
    words += fmt::format(" {} {}", name, value);
  if (options.feed_rotation) words += " --feed-rotation";
  return {"beam", hash.value(), words.substr(1)};
}

/// The options that say how gains are to be applied, each with its value.
std::vector<std::pair<std::string, std::string>> gain_settings(const FileOptions& options) {
  std::vector<std::pair<std::string, std::string>> settings = {
      {"--gain-interpolation", options.gain_interpolation},
      {"--gain-directions", options.gain_directions}};
  std::erase_if(settings, [](const auto& it) { return it.second.empty(); });
  return settings;
}

TermMark gains_mark(const GainChain& gains, const FileOptions& options) {
  // `peel` applies a file that does not have its name yet, and may never have one.
  const std::string file = options.solve.empty() ? options.gains : options.save_gains.string();
  std::string words = file.empty() ? "gains that peel did not save" : "--gains " + file;
  for (const auto& [name, value] : gain_settings(options))
    words += fmt::format(" {} {}", name, value);
  return {"gains", gains.fingerprint(), words};
}

}  // namespace

/// A drifting field has a plan for each time, and they all take the same terms.
struct JobTerms::Kept : PlanCache<std::pair<const Field*, std::vector<std::size_t>>, JonesTerms> {
  static constexpr std::size_t most = 64;
  Kept() : PlanCache(most) {}
};

bool JobTerms::wanted(const FileOptions& options) {
  return wants_beams(options) || !options.gains.empty() || !options.solve.empty();
}

JobTerms::JobTerms(const FileOptions& options, const BlockSource& source,
                   const Selection& selection)
    : selection_(&selection), has_beam_(!options.beams.empty()), kept_(std::make_shared<Kept>()) {
  for (const auto& [name, value] : beam_settings(options)) {
    if (!has_beam_ && !(name == "--pointing" && options.feed_rotation))
      fail(ErrorKind::usage, "{} has no meaning without --beam", name);
  }
  if (!has_beam_ && !options.beam_data.empty())
    fail(ErrorKind::usage, "--beam-data has no meaning without --beam");
  if (const auto settings = gain_settings(options); options.gains.empty() && !settings.empty())
    fail(ErrorKind::usage, "{} has no meaning without --gains", settings.front().first);
  if (!wanted(options)) return;
  for (const Field* field : selection.fields) {
    if (field->centre || is_drifting(*field)) continue;
    fail(ErrorKind::unsupported,
         "{}: beams, feed rotation and gains need a fixed centre in J2000 or B1950, and field {} "
         "has none",
         selection.description.path.string(), to_string(*field));
  }
  if (wants_beams(options)) {
    beams_ = std::make_shared<const Beams>(options, source);
    marks_.push_back(beam_mark(*beams_, options));
  }
  if (!options.gains.empty()) {
    gains_ = std::make_shared<const GainChain>(options, selection.description,
                                               JobMemory{options.memory}.gain_tables());
    require_gains_cover(*gains_, selection);
    marks_.push_back(gains_mark(*gains_, options));
  }
  find_traits();
}

void JobTerms::match_gains(SkyModel& sky, const FileOptions& options) {
  if (!gains_) return;
  gain_facets_ = std::make_shared<const std::vector<GainFacet>>(
      match_directions(*gains_, sky, options.gain_directions, *selection_));
  kept_ = std::make_shared<Kept>();
  find_traits();
}

JonesTerms JobTerms::make_terms(const Field& field, const std::vector<std::size_t>& setups) const {
  const SpectralSetup& setup = selection_->description.setups[setups.front()];
  const std::vector<double> frequencies = selection_->across(setups, &SpectralSetup::frequencies);
  JonesTerms terms;
  if (beams_) terms = beams_->terms_for(field, setup, frequencies);
  if (gain_facets_) terms.push_back(term_of(gains_, *gain_facets_, selection_->description, setup));
  return terms;
}

JonesTerms JobTerms::terms_for(const Field& field, const std::vector<std::size_t>& setups) const {
  if (marks_.empty()) return {};
  return *kept_->get({&field, setups}, [&]() -> Kept::Entry {
    return {std::make_shared<const JonesTerms>(make_terms(field, setups)), 1};
  });
}

/// It also meets, before any work, whatever would make a field or a setup be refused.
void JobTerms::find_traits() {
  const auto look_at = [&](const Field& field, std::size_t setup) {
    for (const auto& term : terms_for(field, {setup})) {
      const JonesTerm::Properties properties = term->properties();
      traits_.any = true;
      traits_.by_time |= !properties.constant_in_time;
      traits_.by_antenna |= !properties.same_for_all_antennas;
      traits_.matrices |= !properties.scalar;
    }
  };
  const Description& file = selection_->description;
  bool first = true;
  for (std::size_t setup = 0; setup < selection_->setups.size(); ++setup) {
    if (selection_->setups[setup].rows == 0) continue;
    look_at(file.fields[selection_->setups[setup].first_field], setup);
    if (!std::exchange(first, false)) continue;
    for (const Field* field : selection_->fields) look_at(*field, setup);
  }
  // Feed angles cannot be applied after matrices, and so become a part of them.
  const auto differ = [](const Antenna& a, const Antenna& b) {
    return a.feed_angles != b.feed_angles;
  };
  if (traits_.matrices && applies_feed_angles())
    traits_.by_antenna |= std::ranges::adjacent_find(file.antennas, differ) != file.antennas.end();
}

bool JobTerms::hold_feed_angles() const {
  return beams_ && beams_->replace_feed_angles();
}

bool JobTerms::applies_feed_angles() const {
  return selection_->description.feeds != FeedLayout::plain && !hold_feed_angles();
}

std::vector<Antenna> JobTerms::antennas_for(bool polarised_model) const {
  const Description& file = selection_->description;
  if (applies_feed_angles() &&
      (file.feeds == FeedLayout::unlike || polarised_model || traits_.matrices))
    return antennas_of_rows(file);
  if (!traits_.by_antenna) return {};
  std::vector<Antenna> antennas = file.antennas;
  for (Antenna& antenna : antennas) antenna.feed_angles = {};
  return antennas;
}

std::vector<Antenna> antennas_of_rows(const Description& file) {
  std::vector<Antenna> antennas = file.antennas;
  if (file.shared_feed_angles) antennas.push_back({.feed_angles = *file.shared_feed_angles});
  return antennas;
}

}  // namespace skymodel::io
