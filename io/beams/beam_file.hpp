#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/index_range.hpp"
#include "core/telescope/beams/sampled_patterns.hpp"
#include "io/fits/fits_file.hpp"
#include "io/hash.hpp"

// Beams that are sampled in files: eight FITS cubes of a Jones matrix, or a pyuvdata UVBeam.

namespace skymodel::io {

struct BeamFile {
  enum class Type { cubes, efield, power };

  Type type = Type::cubes;
  std::string telescope = {};
  std::string feeds = {};  ///< Letters of "xy" or "rl". The row of a feed that is missing is zero.
  std::optional<bool> x_points_east = {};
  std::string mount = {};  ///< In lower case, or empty.
  /// The direction cosines l and m of cubes. Otherwise azimuth and zenith angle, in radians.
  SampleAxis x = {}, y = {};
  std::vector<double> frequencies = {};  ///< Of all the planes, ascending.
  IndexRange kept = {};                  ///< The planes that are in `samples`.
  std::vector<Jones> samples = {};       ///< [plane][y][x]
  Hash contents = {};                    ///< Of all the planes.
};

/// What to keep of a file, which may be gigabytes. By default it is nothing.
struct WantedPlanes {
  double lowest = 0, highest = 0;
  std::size_t margin = 0;  ///< Planes beyond those on either side of the frequencies.
};

/// Whether the name stands for eight cubes, as beam_$(corr)_$(reim).fits does.
bool is_cube_pattern(std::string_view name);
/// Whether it is such a pattern, or a file with the header of a UVBeam or of a cube.
bool is_beam_file(const std::filesystem::path& path);

/// If there are cubes for both kinds of feed, `circular` says which to take.
BeamFile read_jones_cubes(const std::string& pattern, bool circular, const WantedPlanes& wanted);
/// Each plane is divided by its largest modulus, and an e-field is conjugated to skymodel's sign.
BeamFile read_uvbeam(const std::filesystem::path& path, const WantedPlanes& wanted);

// For those two readers.

/// Axes count from 1. CTYPE in lower case, or empty.
std::string axis_type(const FitsFile& fits, int axis);
/// From CRVAL, CRPIX and CDELT, times `unit`.
SampleAxis read_sample_axis(const FitsFile& fits, int axis, double unit);
/// In the file's order. Cards GFREQ1, GFREQ2... override the axis.
std::vector<double> read_plane_frequencies(const FitsFile& fits, int axis);
/// Throws if any is not finite.
void read_finite_pixels(const FitsFile& fits, std::size_t first, std::span<double> pixels);

/// Sets `frequencies` and `kept` and makes room for the samples, once the axes are set. Returns the
/// file's number for each plane.
std::vector<std::size_t> choose_planes(const std::vector<double>& frequencies,
                                       const WantedPlanes& wanted, BeamFile& beam);
/// Takes one plane into the hash, and into the samples if it is kept.
void add_plane(std::size_t plane, const std::vector<Jones>& samples, BeamFile& beam);

}  // namespace skymodel::io
