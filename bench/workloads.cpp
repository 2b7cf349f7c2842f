#include "bench/workloads.hpp"

#include <algorithm>
#include <random>

#include "commands/simulate/simulate.hpp"
#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "core/base/units.hpp"

namespace skymodel::bench {
namespace {

class Draws {
 public:
  double uniform(double half_width) {
    return std::uniform_real_distribution(-half_width, half_width)(random_);
  }
  double normal(double mean, double sigma) {
    return std::normal_distribution(mean, sigma)(random_);
  }
  std::size_t index(std::size_t count) { return random_() % count; }

  /// Euclidean source counts, from 1 mJy to 1 Jy.
  double flux() {
    return 1e-3 * std::pow(1 - (uniform(0.5) + 0.5) * (1 - std::pow(1e3, -1.5)), -1 / 1.5);
  }

 private:
  std::mt19937_64 random_;
};

struct Track {
  std::string_view array;
  double declination;
  double hours;
  std::size_t rows;
  double first_frequency;
  double last_frequency;
  std::size_t channels;
  bool shuffled = true;
};

Workload observe(const Track& track) {
  Workload workload = {{}, {Direction{1, track.declination * degree}}, {}};
  const double step =
      (track.last_frequency - track.first_frequency) / static_cast<double>(track.channels - 1);
  for (std::size_t channel = 0; channel < track.channels; ++channel) {
    workload.observation.frequencies.push_back(track.first_frequency +
                                               step * static_cast<double>(channel));
  }

  const io::Array array = io::built_in_array(track.array).value_or(io::Array{});
  const std::size_t antennas = array.antennas.size();
  const std::size_t times = divide_up(track.rows, antennas * (antennas - 1) / 2);
  const io::Schedule schedule = io::track(array, workload.observation, times,
                                          track.hours * 3600 / static_cast<double>(times - 1));
  std::vector<Vector3> rows(track.rows);
  for (std::size_t row = 0; row < track.rows; ++row) rows[row] = schedule.uvw(row);
  if (track.shuffled) std::ranges::shuffle(rows, std::mt19937_64());
  for (const Vector3& row : rows) workload.uvw.insert(workload.uvw.end(), row.begin(), row.end());
  return workload;
}

Workload memo(std::size_t components) {
  Workload workload = observe({"y27", 45, 6, 10'000, 1e9, 2e9, 512});
  Draws draws;
  const auto pixel = [&] {
    return (static_cast<double>(draws.index(4096)) / 4096 - 0.5) * degree / 2;
  };
  while (workload.model.components.size() < components) {
    workload.model.components.push_back({.position = {pixel(), pixel()}, .flux = {draws.flux()}});
  }
  return workload;
}

Workload wide(std::size_t components) {
  Workload workload = observe({"stations62", 50, 8, 100'000, 120e6, 132.5e6, 64});
  Draws draws;
  while (workload.model.components.size() < components) {
    workload.model.components.push_back(
        {.position = {draws.uniform(2.5 * degree), draws.uniform(2.5 * degree)},
         .flux = {draws.flux()}});
  }
  return workload;
}

Workload hi(std::size_t components, std::size_t rows = 20'160, bool shuffled = true) {
  Workload workload =
      observe({"dishes64", -35, 8, rows, 1.26e9, 1.26e9 + 767 * 209e3, 768, shuffled});
  workload.observation.correlations = {Correlation::xx, Correlation::yy};
  Draws draws;
  std::vector<Position> sources(components / 20 + 1);
  for (Position& source : sources)
    source = {draws.uniform(0.75 * degree), draws.uniform(0.75 * degree)};

  workload.model.components.resize(components);
  for (Component& component : workload.model.components) {
    const Position& source = sources[draws.index(sources.size())];
    component.position = {draws.normal(source.l, 10 * arcsecond),
                          draws.normal(source.m, 10 * arcsecond)};
    const double flux = component.flux.i = draws.index(20) < 3 ? -draws.flux() : draws.flux();
    component.spectrum = {
        SpectralLaw::polynomial,
        1.34e9,
        {flux * draws.normal(-0.7, 1), flux * draws.normal(0, 3), flux * draws.normal(0, 10)}};
    if (const std::size_t scale = draws.index(20); scale < 4) {
      const double width = std::ldexp(10 * arcsecond, static_cast<int>(scale));
      component.shape = {ShapeKind::gaussian, width, width};
    }
  }
  return workload;
}

}  // namespace

std::vector<std::array<double, 3>> typical_uvw(const Workload& workload) {
  std::vector<std::array<double, 3>> rows(std::min<std::size_t>(workload.rows(), 8192));
  for (std::size_t index = 0; index < 3 * rows.size(); ++index)
    rows[index / 3][index % 3] = workload.uvw[index];
  return rows;
}

Workload hi_in_time_order(std::size_t components, std::size_t rows) {
  return hi(components, rows, false);
}

Workload make_workload(std::string_view name, std::size_t components) {
  if (name == "memo") return memo(components);
  if (name == "wide") return wide(components);
  if (name == "hi") return hi(components);
  fail(ErrorKind::usage, "there is no workload {}; choose memo, wide or hi", name);
}

}  // namespace skymodel::bench
