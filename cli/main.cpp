#include "cli/program.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  using namespace skymodel::cli;
  handle_signals();
  Console console;
  try {
    auto arguments = parse_arguments(argc, argv);
    if (!arguments) return 0;
    arguments->options.compute.progress = std::bind_front(&Console::progress, &console);
    const Report report = run(*arguments, console);
    console.clear_bar();
    print(report, arguments->json);
    return 0;
  } catch (...) {
    const Failure failure = Failure::current();
    failure.report(console, {argv, static_cast<std::size_t>(argc)});
    return failure.status;
  }
}
