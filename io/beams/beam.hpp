#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// What one --beam names.
class Beam {
 public:
  /// How it goes with feed rotation.
  enum class Kind {
    round,       ///< A scalar, which leaves the feeds to another term.
    dish,        ///< It turns with the mount, and holds the feeds if there is --feed-rotation.
    power,       ///< It scales each feed, after the feeds' angles, and turns nothing.
    dipole,      ///< It holds its own rotation, for feeds that point north and east.
    with_feeds,  ///< It holds its own rotation, and the feeds' angles.
  };

  /// The rows that a term is for.
  struct Use {
    const Description& file;
    const FileOptions& options;
    const Field& field;
    const SpectralSetup& setup;
    const std::vector<double>& frequencies;
    double diameter;  ///< Of the antennas, or zero if the file does not give it.
  };

  virtual ~Beam() = default;

  virtual Kind kind() const = 0;
  /// Whether it follows a pointing without a mount that moves.
  virtual bool steers_itself() const { return false; }
  /// Whether antennas of different diameters need different terms.
  virtual bool uses_diameter() const { return false; }
  /// Whether it is changed by an option such as --pointing or --beam-flip.
  virtual bool takes(std::string_view option) const { return option == "--pointing"; }
  virtual std::shared_ptr<const JonesTerm> term_for(const Use& use) const = 0;

  /// These are as in Beams.
  virtual std::shared_ptr<const JonesTerm> coverage_for(const Field& /*field*/,
                                                        const Description& /*file*/,
                                                        const FileOptions& /*options*/) const {
    return nullptr;
  }
  virtual bool repeats_its_edge() const { return false; }
  virtual std::string name() const = 0;
  virtual std::string fingerprint() const { return name(); }
  virtual Warnings warnings() const { return {}; }
};

/// One that is a formula or a published fit. Null if `text` names none.
std::unique_ptr<const Beam> named_beam(std::string_view text, const Description& file);

/// A UVBeam, or eight FITS cubes. Null if `text` is neither a file nor a pattern of some. The
/// description must outlive it.
std::unique_ptr<const Beam> open_file_beam(const std::string& text, const FileOptions& options,
                                           const Description& file);

}  // namespace skymodel::io
