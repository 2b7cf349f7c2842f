#include "cli/ending.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  using namespace skymodel::cli;
  const Words words(argv, argc);
  reserve_standard_streams();
  handle_signals(words);
  Console console;
  try {
    auto arguments = parse_arguments(argc, argv);
    if (!arguments) return 0;
    arguments->options.compute.progress = std::bind_front(&Console::progress, &console);
    const Report report = run(*arguments, console);
    console.clear_bar();
    print(report, *arguments);
    return 0;
  } catch (...) {
    const Failure failure = Failure::current();
    failure.report(console, words);
    return failure.status;
  }
}
