// The time that air takes, against the size of its grid and against the number of steps.

#include "cpu/air/air.hpp"

#include <cstdio>

#include <fmt/os.h>

#include "commands/air/volume.hpp"
#include "commands/drawing/plot.hpp"
#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#ifdef SKYMODEL_HAS_MPI
#include "mpi/ranks.hpp"
#endif

namespace skymodel::bench {
namespace {

struct AirForm {
  std::string label;
  Options options;
  io::Ranks* ranks = &io::one_rank();
};

struct AirTiming {
  double seconds = INFINITY;
  std::vector<float> values = {};  ///< Of the first rows, or of all.
};

std::vector<AirForm> air_forms(io::Ranks& ranks) {
  std::vector<AirForm> forms = {{"1 thread", {.device = "cpu", .threads = 1}}};
  if (const int threads = thread_count({}); threads > 1)
    forms.push_back({fmt::format("{} threads", threads), {.device = "cpu"}});
  if (ranks.size() > 1)
    forms.push_back({fmt::format("{} ranks", ranks.size()), forms.front().options, &ranks});
  if (available_devices().size() > 1) {
    forms.push_back({"GPU", {.device = "cuda"}});
    if (ranks.size() > 1)
      forms.push_back({fmt::format("{} ranks on GPUs", ranks.size()), {.device = "cuda"}, &ranks});
  }
  return forms;
}

AirTiming time_reference(const commands::Weather& weather, int steps) {
  const air::Shape& grid = weather.grid;
  const auto slab = cpu::make_reference_air(grid, commands::starting_air(weather, grid, 0));
  const Stopwatch stopwatch;
  for (int step = 0; step < steps; ++step) slab->step();
  const double seconds = stopwatch.seconds();
  const std::span values = slab->read(0, grid.rows);
  return {seconds, {values.begin(), values.end()}};
}

/// The best of three.
AirTiming time_form(const AirForm& form, const commands::Weather& weather, int steps) {
  AirTiming timing;
  for (int run = 0; run < 3; ++run) {
    Warnings warnings;
    commands::Volume volume(weather, form.options, steps, *form.ranks, warnings);
    std::vector<Triple> nothing;
    form.ranks->reduce(std::span<double>(nothing.emplace_back()));
    form.ranks->broadcast(&nothing);  // So that they start together.
    const Stopwatch stopwatch;
    for (int step = 0; step < steps; ++step) volume.step();
    const std::span values = volume.values();
    timing = {std::min(timing.seconds, stopwatch.seconds()), {values.begin(), values.end()}};
  }
  return timing;
}

/// The worst of the quantities' rms errors, each relative to its own rms.
double air_error(const std::vector<float>& got, const std::vector<float>& want, int columns) {
  std::array<double, air::quantities> errors = {};
  std::array<double, air::quantities> powers = {};
  for (std::size_t at = 0; at < got.size(); ++at) {
    errors[at / columns % air::quantities] += std::pow(got[at] - want[at], 2);
    powers[at / columns % air::quantities] += std::pow(want[at], 2);
  }
  std::ranges::transform(errors, powers, errors.begin(), std::divides());
  return std::sqrt(*std::ranges::max_element(errors));
}

/// Adds a point at `x` to each of the plot's series, of which the first is the reference's.
void measure(const commands::Weather& weather, int steps, double x,
             const std::vector<AirForm>& forms, io::Ranks& ranks, commands::Plot& plot) {
  const air::Shape& grid = weather.grid;
  const AirTiming reference = ranks.is_root() ? time_reference(weather, steps) : AirTiming();
  const auto record = [&](commands::Series& series, const AirTiming& timing) {
    const double error = air_error(timing.values, reference.values, grid.columns);
    fmt::print("{:>14}{:>7}  {:<17}{:>10.3g}{:>14.3g}{:>8.1f}{:>10.1e}\n",
               fmt::format("{}x{}x{}", grid.columns, grid.rows, grid.layers), steps, series.label,
               timing.seconds, static_cast<double>(grid.cells()) * steps / timing.seconds,
               reference.seconds / timing.seconds, error);
    if (!(error < 1e-5)) fail(ErrorKind::accuracy, "{} gave a wrong answer", series.label);
    series.points.push_back({x, timing.seconds});
  };
  if (ranks.is_root()) record(plot.series.front(), reference);
  for (std::size_t index = 0; index < forms.size(); ++index) {
    if (!ranks.is_root() && forms[index].ranks != &ranks) continue;
    const AirTiming timing = time_form(forms[index], weather, steps);
    if (ranks.is_root()) record(plot.series[index + 1], timing);
  }
}

void run_air(io::Ranks& ranks) {
  const std::vector<AirForm> forms = air_forms(ranks);
  const std::string machine = available_devices().front().description;
  commands::Plot sizes = {
      "16 steps of air (CPU: " + machine + ")", {"cells", 4}, {"seconds", 10}, {{"reference"}}};
  for (const AirForm& form : forms) sizes.series.push_back({form.label});
  commands::Plot lengths = {
      "128 x 128 x 16 cells of air (CPU: " + machine + ")", {"steps", 4}, sizes.y, sizes.series};
  if (ranks.is_root()) {
    fmt::print("CPU: {}\n{:>14}{:>7}  {:<17}{:>10}{:>14}{:>8}{:>10}\n", machine, "grid", "steps",
               "form", "seconds", "cell steps/s", "ratio", "error");
  }
  for (int side = 32; side <= 512; side *= 2)
    measure({.grid = {side, side, 16}}, 16, 16.0 * side * side, forms, ranks, sizes);
  for (int steps = 4; steps <= 256; steps *= 4) measure({}, steps, steps, forms, ranks, lengths);
  if (!ranks.is_root()) return;
  std::filesystem::create_directories("bench-results");
  fmt::output_file("bench-results/air-size.svg").print("{}", commands::to_svg(sizes));
  fmt::output_file("bench-results/air-steps.svg").print("{}", commands::to_svg(lengths));
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, [[maybe_unused]] char** argv) try {
  using namespace skymodel;
#ifdef SKYMODEL_HAS_MPI
  if (argc == 2 && std::string_view(argv[1]) == "--ranks") {
    const mpi::Communicator comm;
    set_local_rank(comm.local_rank());
    mpi::Ranks ranks(comm);
    try {
      bench::run_air(ranks);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      MPI_Abort(comm.handle(), 1);
    }
    return 0;
  }
#endif
  if (argc > 1)
    fail(ErrorKind::usage, "usage: bench-air, or mpirun --bind-to none bench-air --ranks");
  bench::run_air(io::one_rank());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
