#include <cstdlib>

#include <omp.h>

#include "cli/program.hpp"
#include "mpi/collectives.hpp"
#include "mpi/monitor.hpp"
#include "mpi/ranks.hpp"

namespace skymodel::mpi {
namespace {

/// The root goes first, so that help is printed once.
std::optional<cli::Arguments> parse_on_each(const Communicator& comm, cli::Words words) {
  const auto parse = [&] {
    return cli::parse_arguments(static_cast<int>(words.size()), words.data());
  };
  auto arguments = comm.is_root() ? parse() : std::nullopt;
  bool has_work = arguments.has_value();
  broadcast(comm, has_work);
  return has_work && !comm.is_root() ? parse() : arguments;
}

int run_rank(cli::Words words) {
  cli::reserve_standard_streams();
  cli::allow_many_open_files();
  Communicator comm;
  cli::handle_signals(words, comm.is_root());
  set_local_rank(comm.local_rank());
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(comm.own_cores());
  }
  cli::Console console;
  Monitor monitor(comm, console, words);
  comm.abort = [&] { monitor.fail(cli::Failure::current()); };
  try {
    auto arguments = parse_on_each(comm, words);
    if (!arguments) {
      monitor.finish();
      return 0;
    }
    arguments->options.compute.progress = std::bind_front(&Monitor::progress, &monitor);
    Ranks ranks(comm);
    cli::Report report = cli::run(*arguments, console, comm.size() > 1 ? ranks : io::one_rank());
    monitor.finish();
    if (!comm.is_root()) return 0;
    report.set("ranks", std::int64_t{comm.size()});
    report.line("ranks", "{}", comm.size());
    console.clear_bar();
    cli::print(report, *arguments);
    return report.status;
  } catch (...) {
    comm.abort();
    return 1;
  }
}

}  // namespace
}  // namespace skymodel::mpi

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  const int status = skymodel::mpi::run_rank({argv, static_cast<std::size_t>(argc)});
  skymodel::cli::allow_exit();
  return status;
}
