#pragma once

#include <optional>
#include <vector>

#include "core/telescope/beams/pattern.hpp"
#include "io/beams/beam.hpp"
#include "io/visibilities/visibility_file.hpp"

// What beams need to know of a visibility file's telescope. Each function throws if the file does
// not say.

namespace skymodel::io {

/// The ITRF position of the file's site, or else of the middle of its antennas.
Vector3 array_centre(const Description& file);

/// Those of the directions that a field's terms are asked for.
EarthOrientation::Axes axes_of(const Field& field, const Description& file);

/// From --pointing, in the field's frame. Empty without it, and for "zenith".
std::optional<Direction> stated_pointing(const FileOptions& options, const Field& field);

Pointing pointing_of(const Field& field, const Description& file, const FileOptions& options);

/// The file's antennas, and one more for the rows of those that it does not list.
std::vector<Antenna> padded_antennas(const Description& file);

/// Whether the data are from R and L feeds.
bool has_circular_feeds(const SpectralSetup& setup, const Description& file);

/// Whether the feed that the file calls X is the one that skymodel calls Y.
bool has_swapped_feeds(const SpectralSetup& setup);

/// The antennas with their receptors' angles, whether or not a run without beams applies those.
std::vector<Antenna> antennas_with_receptors(const Description& file, const FileOptions& options,
                                             bool circular);

Mounts mounts_of(const Field& field, bool circular, const Description& file,
                 const FileOptions& options);

/// Throws unless a beam with these `feeds`, which are letters of "xyrl", has all that the data use.
void require_feeds(std::string_view feeds, const SpectralSetup& setup);

/// A pattern that turns with the mounts. Its first feed is R, or the one that the file calls X.
std::shared_ptr<const JonesTerm> turning_beam(std::shared_ptr<const Pattern> pattern, bool circular,
                                              const Beam::Use& use);

/// Whether a beam may be pointing elsewhere than is meant. One that is `steered` needs no mount.
std::optional<Warning> doubt_about_pointing(std::span<const Field* const> fields,
                                            const Description& file, const FileOptions& options,
                                            bool steered);

/// What mounts_of() has to assume.
Warnings doubts_about_mounts(const Description& file);

}  // namespace skymodel::io
