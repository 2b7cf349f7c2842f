#include <cstdlib>

#include <omp.h>

#include "core/base/parcel.hpp"
#include "mpi/watch.hpp"

namespace skymodel::mpi {
namespace {

/// The root goes first, so that help is printed once.
std::optional<cli::Arguments> parse_together(Communicator& comm, cli::Words words) {
  const auto parse = [&] {
    return cli::parse_arguments(static_cast<int>(words.size()), words.data());
  };
  auto arguments = comm.is_root() ? parse() : std::nullopt;
  bool has_work = arguments.has_value();
  broadcast(comm, has_work);
  return has_work && !comm.is_root() ? parse() : arguments;
}

void run_rank(cli::Words words) {
  World world;
  cli::handle_signals(world.is_root());
  set_local_rank(world.local_rank());
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(world.own_cores());
  }
  cli::Console console;
  Monitor monitor(world, console, words);
  world.on_abandon = [&] { monitor.fail(cli::Failure::current()); };
  try {
    auto arguments = parse_together(world, words);
    if (!arguments) return monitor.finish();
    arguments->options.compute.progress = std::bind_front(&Monitor::progress, &monitor);
    cli::Report report = cli::run(*arguments, console, world);
    monitor.finish();
    if (!world.is_root()) return;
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
