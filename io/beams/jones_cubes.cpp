#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/beams/beam_file.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t cube_count = 8;

/// `word` with the capitals of `model`. In $(ReIm), only the first letter is one.
std::string spelt_like(std::string_view model, std::string word) {
  for (std::size_t index = 0; index < word.size(); ++index) {
    if (std::isupper(static_cast<unsigned char>(model[index == 0 ? 0 : 1])) != 0)
      word[index] = static_cast<char>(std::toupper(word[index]));
  }
  return word;
}

/// Cubes go through the matrix row by row, and each real part comes before its imaginary part.
std::string cube_name(std::string_view pattern, std::string_view feeds, std::size_t cube) {
  std::string name;
  for (std::size_t start = 0; (start = pattern.find("$(")) != std::string_view::npos;) {
    const std::size_t end = pattern.find(')', start);
    const std::string_view field = pattern.substr(start + 2, end - start - 2);
    const std::string key = lower_case(field);
    if (end == std::string_view::npos || !is_one_of(key, {"corr", "xy", "reim", "realimag"})) {
      fail(ErrorKind::usage, "a pattern may have $(corr), $(xy), $(reim) and $(realimag), not {}",
           quote(pattern.substr(start, field.size() + 3)));
    }
    const std::string part = cube % 2 == 0 ? "real" : "imag";
    name += pattern.substr(0, start);
    name += spelt_like(field, key == "realimag" ? part
                              : key == "reim"   ? part.substr(0, 2)
                                              : std::string{feeds[cube / 4], feeds[cube / 2 % 2]});
    pattern.remove_prefix(end + 1);
  }
  return name + std::string(pattern);
}

/// How one cube is laid out.
struct CubeGrid {
  bool operator==(const CubeGrid&) const = default;

  SampleAxis l, m;
  std::vector<double> frequencies;
  bool m_is_first = false;
};

CubeGrid read_cube_grid(const FitsFile& fits) {
  const std::vector<long long> shape = fits.image_shape();
  const auto sky_axis = [&](int axis, std::initializer_list<std::string_view> names) {
    const std::string type = axis_type(fits, axis);
    const bool reversed = type.starts_with('-');
    if (!is_one_of(std::string_view(type).substr(reversed ? 1 : 0), names)) {
      fail(ErrorKind::input,
           "axes 1 and 2 are {} and {}, but those of a beam's cube are L and M, X and Y, or PX and "
           "PY",
           quote(axis_type(fits, 1)), quote(axis_type(fits, 2)));
    }
    return read_sample_axis(fits, axis,
                            degrees_per_unit(fits, axis) * (reversed ? -1 : 1) * degree);
  };
  if (shape.size() < 3 || axis_type(fits, 3) != "freq" ||
      std::any_of(shape.begin() + 3, shape.end(), [](long long it) { return it != 1; })) {
    fail(ErrorKind::input,
         "a beam's cube has two axes on the sky, then FREQ, and no other with more than one plane");
  }
  const bool m_is_first = is_one_of(axis_type(fits, 1), {"m", "y", "py", "-m", "-y", "-py"});
  return {sky_axis(m_is_first ? 2 : 1, {"l", "x", "px"}),
          sky_axis(m_is_first ? 1 : 2, {"m", "y", "py"}), read_plane_frequencies(fits, 3),
          m_is_first};
}

}  // namespace

BeamFile read_jones_cubes(const std::string& pattern, bool circular, const WantedPlanes& wanted) {
  const auto exist_for = [&](std::string_view feeds) {
    std::error_code missing;
    return std::filesystem::exists(cube_name(pattern, feeds, 0), missing);
  };
  BeamFile beam = {.feeds = circular ? "rl" : "xy"};
  if (const std::string other = circular ? "xy" : "rl"; !exist_for(beam.feeds) && exist_for(other))
    beam.feeds = other;

  std::array<std::string, cube_count> names;
  for (std::size_t cube = 0; cube < cube_count; ++cube)
    names[cube] = cube_name(pattern, beam.feeds, cube);
  if (names[0] == names[1] || names[0] == names[2]) {
    fail(ErrorKind::usage,
         "the pattern must name eight files, with both $(corr) and $(reim); put it in single "
         "quotes");
  }
  std::array<std::unique_ptr<FitsFile>, cube_count> files;
  CubeGrid grid;
  for (std::size_t cube = 0; cube < cube_count; ++cube) {
    at_place(names[cube], [&] {
      files[cube] = std::make_unique<FitsFile>(names[cube]);
      if (cube == 0) grid = read_cube_grid(*files[0]);
      if (read_cube_grid(*files[cube]) != grid)
        fail(ErrorKind::input, "its pixels or frequencies differ from those of {}", names[0]);
    });
  }
  beam.telescope = files[0]->text("TELESCOP").value_or("");
  beam.x = grid.l;
  beam.y = grid.m;
  const std::vector<std::size_t> order = choose_planes(grid.frequencies, wanted, beam);

  const std::size_t area = grid.l.count * grid.m.count;
  std::vector<double> pixels(cube_count * area);
  std::vector<Jones> samples(area);
  for (std::size_t plane = 0; plane < order.size(); ++plane) {
    for (std::size_t cube = 0; cube < cube_count; ++cube) {
      at_place(names[cube], [&] {
        read_finite_pixels(*files[cube], order[plane] * area, {&pixels[cube * area], area});
      });
    }
    for (std::size_t at = 0; at < area; ++at) {
      const std::size_t stored =
          grid.m_is_first ? at % grid.l.count * grid.m.count + at / grid.l.count : at;
      const auto element = [&](std::size_t index) {
        return std::complex(pixels[2 * index * area + stored],
                            pixels[(2 * index + 1) * area + stored]);
      };
      samples[at] = {element(0), element(1), element(2), element(3)};
    }
    add_plane(plane, samples, beam);
  }
  return beam;
}

}  // namespace skymodel::io
