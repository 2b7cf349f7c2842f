#include <cstdlib>

#include <omp.h>

#include "core/parcel.hpp"
#include "mpi/watch.hpp"

namespace skymodel::mpi {
namespace {

/// The leader goes first, so that help is printed once.
std::optional<cli::Arguments> parse_together(Team& team, cli::Words words) {
  const auto parse = [&] {
    return cli::parse_arguments(static_cast<int>(words.size()), words.data());
  };
  auto arguments = team.leads() ? parse() : std::nullopt;
  bool has_work = arguments.has_value();
  broadcast(team, has_work);
  return has_work && !team.leads() ? parse() : arguments;
}

void run_rank(cli::Words words) {
  World world;
  cli::handle_signals(world.leads());
  take_seat(world.seat());
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(world.own_cores());
  }
  cli::Console console;
  Watch watch(world, console, words);
  world.on_abandon = [&] { watch.fail(cli::Failure::current()); };
  try {
    auto arguments = parse_together(world, words);
    if (!arguments) return watch.finish();
    arguments->options.compute.progress = std::bind_front(&Watch::progress, &watch);
    cli::Report report = cli::run(*arguments, console, world);
    watch.finish();
    if (!world.leads()) return;
    report.set("ranks", std::int64_t{world.size()});
    report.line("ranks", "{}", world.size());
    console.clear_bar();
    cli::print(report, arguments->json);
  } catch (...) {
    world.abandon();
  }
}

}  // namespace
}  // namespace skymodel::mpi

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  skymodel::mpi::run_rank({argv, static_cast<std::size_t>(argc)});
}
