#include <array>

#include <fmt/format.h>

#include "cli/summary.hpp"
#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/beams/beam_file.hpp"

namespace skymodel::cli {
namespace {

void describe_axis(const std::string& key, std::string_view label, const SampleAxis& axis,
                   Report& report) {
  report.set(key + "/count", axis.count);
  report.set(key + "/first", axis.first / degree);
  report.set(key + "/last", axis.last() / degree);
  report.line(label, "{} samples, from {:.6g} to {:.6g} degrees", axis.count, axis.first / degree,
              axis.last() / degree);
}

}  // namespace

Report describe_beam(const std::filesystem::path& path) {
  const bool cubes = !std::filesystem::exists(path);
  const io::BeamFile beam =
      cubes ? io::read_jones_cubes(path.string(), false, {})
            : at_place(path.string(), [&] { return io::read_uvbeam(path, {}); });
  // In the order of BeamFile::Type.
  constexpr std::array formats = {"FITS Jones cubes", "UVBeam e-field", "UVBeam power"};
  const std::string format = formats.at(static_cast<std::size_t>(beam.type));
  Report report;
  report.set("kind", "beam");
  report.set("format", format);
  report.line("format", "beam, as {}", format);
  report.set_if_any("telescope", beam.telescope);
  if (!beam.telescope.empty()) report.line("telescope", "{}", beam.telescope);

  std::vector<std::string> feeds;
  for (const char feed : beam.feeds) feeds.emplace_back(1, feed - 'a' + 'A');
  const std::string x_feed = !beam.x_points_east ? "" : *beam.x_points_east ? "east" : "north";
  report.set("feeds", feeds);
  report.set_if_any("x_feed", x_feed);
  report.line("feeds", "{}{}", fmt::join(feeds, " "), x_feed.empty() ? "" : "; X points " + x_feed);

  report.set("planes", beam.frequencies.size());
  report.set("frequency_min", beam.frequencies.front());
  report.set("frequency_max", beam.frequencies.back());
  report.line("planes", "{}, from {:.7g} to {:.7g} MHz", beam.frequencies.size(),
              beam.frequencies.front() / 1e6, beam.frequencies.back() / 1e6);
  describe_axis(cubes ? "l" : "azimuth", cubes ? "l" : "azimuth", beam.x, report);
  describe_axis(cubes ? "m" : "zenith_angle", cubes ? "m" : "zenith angle", beam.y, report);
  return report;
}

}  // namespace skymodel::cli
