#include "io/beams/stations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/beams/array.hpp"
#include "io/beams/hamaker_file.hpp"
#include "io/hash.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/station_tables.hpp"

namespace skymodel::io {
namespace {

struct StationModel {
  std::string_view name;
  StationKind kind;
  ElementKind element;
};

constexpr std::array<StationModel, 4> station_models = {
    {{"lofar", StationKind::lofar, ElementKind::hamaker},
     {"oskar:dipole", StationKind::oskar, ElementKind::dipole},
     {"oskar:dipole-cos", StationKind::oskar, ElementKind::dipole_cos},
     {"mwa", StationKind::mwa, ElementKind::bowtie}}};

StationModel station_model_named(std::string_view beam) {
  std::string name = lower_case(beam);
  if (name == "oskar") name = "oskar:dipole";
  if (name.starts_with("mwa:")) name = "mwa";
  const auto* const found = std::ranges::find(station_models, name, &StationModel::name);
  if (found != station_models.end()) return *found;
  fail(ErrorKind::usage,
       "the station beams are lofar, oskar:dipole, oskar:dipole-cos, mwa and mwa:DELAYS");
}

constexpr std::string_view how_to_give_delays =
    "give --beam mwa:DELAYS, with the 16 numbers of DELAYS in the metafits file";

/// Those that follow the beam's name, or else the file's.
std::array<int, 16> mwa_delays_of(std::string_view beam, std::set<std::string> lists) {
  if (const std::size_t colon = beam.find(':'); colon != std::string_view::npos)
    lists = {std::string(beam.substr(colon + 1))};
  if (lists.empty()) {
    fail(ErrorKind::input,
         "it needs the tiles' delays, and the file has neither the table MWA_TILE_POINTING nor the "
         "keyword DELAYS; {}",
         how_to_give_delays);
  }
  if (lists.size() > 1) {
    fail(ErrorKind::unsupported,
         "MWA_TILE_POINTING has {} different DELAYS; give each observation as a set of its own",
         lists.size());
  }
  const std::vector<std::string_view> words = split_words(*lists.begin(), ", []");
  std::array<int, 16> delays = {};
  bool valid = words.size() == delays.size();
  for (std::size_t index = 0; valid && index < delays.size(); ++index) {
    const double steps = to_number(words[index]).value_or(-1);
    valid = steps >= 0 && steps <= dead_mwa_dipole && steps == std::floor(steps);
    if (valid) delays[index] = static_cast<int>(steps);
  }
  if (valid && std::ranges::min(delays) < dead_mwa_dipole) return delays;
  fail(ErrorKind::input,
       "the delays are {}, and must be 16 whole numbers from 0 to 31, or 32 for some dead dipoles; "
       "{}",
       quote(*lists.begin()), how_to_give_delays);
}

StationFactors factors_of_mode(std::string_view mode) {
  const std::string name = lower_case(mode);
  if (name.empty() || name == "full") return {true, true};
  if (name == "array-factor") return {true, false};
  if (name == "element") return {false, true};
  fail(ErrorKind::usage, "--beam-mode is {}, and must be full, array-factor or element",
       quote(mode));
}

std::string_view mode_of(const StationFactors& factors) {
  return !factors.element ? "array-factor" : factors.array ? "full" : "element";
}

/// Where the model of an element holds, in Hz. The fits would give numbers anywhere.
std::array<double, 2> band_of_element(ElementKind element, bool low_band) {
  if (element == ElementKind::hamaker) return {low_band ? 0 : 100e6, low_band ? 100e6 : 250e6};
  return {0, element == ElementKind::bowtie ? 330e6 : INFINITY};
}

class FromStationTables : public Beam {
 public:
  FromStationTables(std::string_view text, const FileOptions& options, const BlockSource& source)
      : model_(station_model_named(text)),
        factors_(factors_of_mode(options.beam_mode)),
        tables_(source.read_stations(model_.kind)),
        reordered_(model_.kind == StationKind::mwa && options.x_feed == XFeed::north) {
    if (!tables_ && model_.kind == StationKind::mwa) tables_ = std::make_shared<StationTables>();
    if (!tables_) {
      fail(ErrorKind::unsupported,
           "it needs the layout and delays of the stations, which only a Measurement Set has; use "
           "the set that these data came from, or a beam file");
    }
    StationArray array = {tables_->stations, model_.element};
    if (model_.kind == StationKind::mwa) {
      if (!options.pointing.empty()) {
        fail(ErrorKind::usage, "it follows the tiles' delays, and takes no --pointing");
      }
      delays_ = mwa_delays_of(text, tables_->mwa_delays);
      array.stations = {{mwa_tile(array_centre(source.description()), delays_)}};
    }
    if (model_.element == ElementKind::hamaker && factors_.element) {
      array.hamaker = read_hamaker_fit(options.beam_data, tables_->low_band);
    }
    array_ = std::make_shared<const StationArray>(std::move(array));
  }

  Kind kind() const override {
    const bool corrected = tables_->correction && tables_->correction->factors.element;
    return factors_.element || corrected ? Kind::with_feeds : Kind::round;
  }
  bool steers_itself() const override { return true; }
  bool takes(std::string_view option) const override {
    return is_one_of(option, {"--pointing", "--beam-mode", "--beam-data"});
  }

  std::shared_ptr<const JonesTerm> term_for(const Use& use) const override {
    if (factors_.element) require_in_band(use.frequencies);
    const Pointing stated = pointing_of(use.field, use.file, use.options);
    StationBeamOptions options = {
        .factors = factors_,
        .axes = axes_of(use.field, use.file),
        .correction = tables_->correction,
        .feeds_swapped = factors_.element && has_swapped_feeds(use.setup) != reordered_};
    if (!use.options.pointing.empty()) {
      options.array_pointing = options.tile_pointing = stated;
    } else if (factors_.array && model_.kind != StationKind::mwa) {
      const StationPointing& own = tables_->pointings.at(use.field.id);
      if (!own.array || !own.tile) {
        fail(ErrorKind::unsupported, "field {}: {}; give --pointing", use.field.id, own.fault);
      }
      options.array_pointing = pointing_towards(*own.array, options.axes);
      options.tile_pointing = pointing_towards(*own.tile, options.axes);
    }
    return station_beam(array_, options);
  }

  std::string name() const override {
    std::vector<std::string> notes;
    if (model_.kind == StationKind::lofar) notes.emplace_back(tables_->low_band ? "LBA" : "HBA");
    if (factors_ != StationFactors{}) notes.emplace_back(mode_of(factors_));
    if (tables_->correction) {
      notes.push_back(
          fmt::format("data corrected for the {} beam", mode_of(tables_->correction->factors)));
    }
    return notes.empty() ? std::string(model_.name)
                         : fmt::format("{} ({})", model_.name, fmt::join(notes, ", "));
  }

  /// The layout of the stations is no more a part of it than the uvw are.
  std::string fingerprint() const override {
    Hash hash;
    for (const auto it : array_->hamaker.coefficients) hash.add({it.real(), it.imag()});
    hash.add({array_->hamaker.centre, array_->hamaker.range});
    for (const int steps : delays_) hash.add(steps);
    return fmt::format("{},{},{},{:016x}", model_.name, mode_of(factors_), reordered_,
                       hash.value());
  }

  Warnings warnings() const override { return factors_.array ? tables_->warnings : Warnings(); }

 private:
  void require_in_band(const std::vector<double>& frequencies) const {
    const auto [lowest, highest] = band_of_element(model_.element, tables_->low_band);
    for (const double frequency : frequencies) {
      if (frequency >= lowest && frequency <= highest) continue;
      fail(ErrorKind::input,
           "its element covers {:g} to {:g} MHz, but there is a channel at {:g} MHz; select other "
           "channels, or give --beam-mode array-factor",
           lowest / 1e6, highest / 1e6, frequency / 1e6);
    }
  }

  StationModel model_;
  StationFactors factors_;
  std::shared_ptr<const StationTables> tables_;
  std::shared_ptr<const StationArray> array_;
  std::array<int, 16> delays_ = {};  ///< Of the MWA.
  /// The file's X is the MWA's north-south dipole, which is its Y unless it has been reordered.
  bool reordered_;
};

}  // namespace

std::unique_ptr<const Beam> open_station_beam(std::string_view text, const FileOptions& options,
                                              const BlockSource& source) {
  if (!is_one_of(lower_case(text.substr(0, text.find(':'))), {"lofar", "oskar", "mwa"})) return {};
  return std::make_unique<FromStationTables>(text, options, source);
}

}  // namespace skymodel::io
