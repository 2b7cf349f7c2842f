#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// The Jones terms that a job's options for beams and feed rotation stand for.
class Beams {
 public:
  /// Reads any beam files, and the tables of `source` that they need. Throws if something is
  /// missing. The source must have its antennas, and must outlive this.
  Beams(const FileOptions& options, const BlockSource& source);
  ~Beams();

  /// For a field's rows, in the setup's Description::correlations. If the field drifts, they take
  /// the directions of a LocalSky. Throws if a beam does not cover the frequencies or lacks a feed.
  JonesTerms terms_for(const Field& field, const SpectralSetup& setup,
                       const std::vector<double>& frequencies) const;

  /// Whether the terms hold the antennas' feed angles, so that the observation must not.
  bool replace_feed_angles() const;

  /// Whether some beam has only each feed's power, and so neither turns nor leaks polarisation.
  bool lack_phases() const;

  /// For the summary, such as "meerkat (L band)". Empty if there is no beam.
  std::string name() const;
  /// For the history. It differs for any options or contents of files that change the model.
  std::string fingerprint() const;
  Warnings warnings(std::span<const Field* const> fields) const;

  /// A scalar for all antennas, which is 0 beyond where some beam's fit or file ends, and otherwise
  /// 1. Null if no beam ends.
  std::shared_ptr<const JonesTerm> coverage_for(const Field& field) const;
  /// Whether some beam keeps its last value out there, where the others are zero.
  bool repeat_an_edge() const;

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace skymodel::io
