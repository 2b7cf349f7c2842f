#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

class Beams;
class GainChain;
class Selection;
struct GainFacet;

/// What the history knows some Jones terms by.
struct TermMark {
  bool operator==(const TermMark& other) const {
    return kind == other.kind && fingerprint == other.fingerprint;
  }

  std::string kind;  ///< "beam" or "gains".
  std::uint64_t fingerprint = 0;
  std::string options = {};  ///< For people. It is not compared, since files may be renamed.
};

/// The Jones terms that a job's options stand for.
class JobTerms {
 public:
  /// What they depend on, in any selected field or setup. This decides which rows can share work.
  struct Traits {
    bool any = false;
    bool by_time = false;
    bool by_antenna = false;
    bool matrices = false;  ///< They may turn one Stokes parameter into another.
  };

  /// Whether the options ask for any. The source then needs its antennas.
  static bool wanted(const FileOptions& options);

  /// None. The selection must outlive it, and so must any source.
  explicit JobTerms(const Selection& selection) : selection_(&selection) {}
  JobTerms(const FileOptions& options, const BlockSource& source, const Selection& selection);

  /// Finds which of the gains' directions each part of the model has, and may change its patches to
  /// say so. Only from then on are the gains among the terms.
  void match_gains(SkyModel& sky, const FileOptions& options);

  /// For a field's rows, on the selected channels of some setups that have the same correlations.
  JonesTerms terms_for(const Field& field, const std::vector<std::size_t>& setups) const;
  /// For Observation::antennas beside those terms. Empty if neither they nor the feeds need any.
  std::vector<Antenna> antennas_for(bool polarised_model) const;

  const Traits& traits() const { return traits_; }
  const std::vector<TermMark>& marks() const { return marks_; }

  /// Null without a beam or feed rotation.
  const Beams* beams() const { return beams_.get(); }
  bool has_beam() const { return has_beam_; }
  /// Whether the terms apply the antennas' feed angles themselves.
  bool hold_feed_angles() const;
  /// Null without gains, and the facets until they are matched.
  const GainChain* gains() const { return gains_.get(); }
  const std::vector<GainFacet>* gain_facets() const { return gain_facets_.get(); }

 private:
  struct Kept;

  JonesTerms make_terms(const Field& field, const std::vector<std::size_t>& setups) const;
  bool applies_feed_angles() const;
  void find_traits();

  const Selection* selection_;
  std::shared_ptr<const Beams> beams_;
  bool has_beam_ = false;
  std::shared_ptr<const GainChain> gains_;
  std::shared_ptr<const std::vector<GainFacet>> gain_facets_;
  Traits traits_;
  std::vector<TermMark> marks_;
  std::shared_ptr<Kept> kept_;
};

/// The file's, and one more that stands for those that it does not list, if their feeds are known.
std::vector<Antenna> antennas_of_rows(const Description& file);

}  // namespace skymodel::io
