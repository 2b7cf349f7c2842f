// Times the loading of a WSClean source list: bench-lists [COMPONENTS]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>

#include <fmt/os.h>
#include <unistd.h>

#include "core/base/stopwatch.hpp"
#include "core/base/units.hpp"
#include "engine/options.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::bench {
namespace {

/// Sums over the components, which a misread number would change.
struct ListSums {
  double ra = 0;
  double dec = 0;
  double flux = 0;
  double terms = 0;
  double axes = 0;
};

/// Rows as WSClean writes them: two polynomial terms each, and every third a Gaussian.
ListSums write_list(const std::filesystem::path& path, std::size_t components) {
  std::mt19937_64 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::normal_distribution<double> normal;
  auto file = fmt::output_file(path.string());
  file.print(
      "Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, "
      "ReferenceFrequency='143489951.1033762', MajorAxis, MinorAxis, Orientation\n");
  ListSums sums;
  for (std::size_t index = 0; index < components; ++index) {
    const bool gaussian = index % 3 == 0;
    const int ra_minutes = below(60);
    const int dec_minutes = below(60);
    const double ra_seconds = below(60'000) / 1e3;
    const double dec_seconds = below(60'000) / 1e3;
    const double flux = 0.01 * std::abs(normal(random));
    const double slope = normal(random);
    const double curvature = normal(random);
    const double axis = gaussian ? 20 + normal(random) : 0;
    file.print(
        "s{}c{},{},-06:{:02}:{:06.3f},53.{:02}.{:06.3f},{},[{},{}],false,143489951.1033762,{}\n",
        index % 3, index, gaussian ? "GAUSSIAN" : "POINT", ra_minutes, ra_seconds, dec_minutes,
        dec_seconds, flux, slope, curvature, gaussian ? fmt::format("{0},{0},0", axis) : ",,");
    sums.ra -= (6 + ra_minutes / 60.0 + ra_seconds / 3600) * hour;
    sums.dec += (53 + dec_minutes / 60.0 + dec_seconds / 3600) * degree;
    sums.flux += flux;
    sums.terms += slope + 2 * curvature;
    sums.axes += 2 * axis * arcsecond;
  }
  return sums;
}

bool agrees(const SkyModel& model, const ListSums& written) {
  ListSums read;
  for (const Component& component : model.components) {
    read.ra += component.position.origin.value().ra;
    read.dec += component.position.origin.value().dec;
    read.flux += component.flux.i;
    read.terms += component.spectrum.terms.at(0) + 2 * component.spectrum.terms.at(1);
    read.axes += component.shape.major + component.shape.minor;
  }
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); };
  return close(read.ra, written.ra) && close(read.dec, written.dec) && read.flux == written.flux &&
         read.terms == written.terms && close(read.axes, written.axes);
}

/// The yardstick: a loop that only cuts the rows at commas, and hands each cell to strtod.
double seconds_of_plain_loop(const std::filesystem::path& path) {
  const Stopwatch monitor;
  std::ifstream file(path);
  std::vector<double> sums;
  for (std::string line; std::getline(file, line);) {
    double& sum = sums.emplace_back();
    for (std::size_t at = line.find(','); at != std::string::npos; at = line.find(',', at + 1)) {
      sum += std::strtod(&line[at + 1], nullptr);
    }
  }
  return monitor.seconds();
}

bool time_loading(std::size_t components) {
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("sources-{}.txt", getpid());
  const ListSums written = write_list(path, components);
  const auto megabytes = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
  bool right = true;
  const std::array threads = {1, thread_count({})};
  std::array<double, 2> best = {INFINITY, INFINITY};
  double plain = INFINITY;
  for (int run = 0; run < 5; ++run) {
    plain = std::min(plain, seconds_of_plain_loop(path));
    for (std::size_t index = 0; index < threads.size(); ++index) {
      const Stopwatch monitor;
      const std::vector<io::ModelFile> models = io::read_model_files({path}, {}, threads[index]);
      best[index] = std::min(best[index], monitor.seconds());
      const SkyModel& sky = models.front().sky;
      right = right && sky.components.size() == components && agrees(sky, written);
    }
  }
  std::filesystem::remove(path);
  fmt::print(
      "{} components in {:.0f} MB, best of 5: {:.2f} s on one thread and {:.2f} s on {}, against "
      "{:.2f} s for a plain getline and strtod loop\n",
      components, megabytes, best[0], best[1], threads[1], plain);
  return right;
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  if (skymodel::bench::time_loading(argc > 1 ? std::stoul(argv[1]) : 1'000'000)) return 0;
  std::fputs("The list was misread, so this time means nothing.\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
