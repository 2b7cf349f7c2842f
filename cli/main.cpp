#include "cli/ending.hpp"
#include "cli/program.hpp"

namespace skymodel::cli {
namespace {

int run_command(Words words) {
  reserve_standard_streams();
  allow_many_open_files();
  handle_signals(words);
  Console console;
  try {
    auto arguments = parse_arguments(static_cast<int>(words.size()), words.data());
    if (!arguments) return 0;
    arguments->options.compute.progress = std::bind_front(&Console::progress, &console);
    const Report report = run(*arguments, console);
    console.clear_bar();
    print(report, *arguments);
    return report.status;
  } catch (...) {
    const Failure failure = Failure::current();
    failure.report(console, words);
    return failure.status;
  }
}

}  // namespace
}  // namespace skymodel::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  const int status = skymodel::cli::run_command({argv, static_cast<std::size_t>(argc)});
  skymodel::cli::allow_exit();
  return status;
}
