// What `skymodel subtract VIS MODEL... --force --verify` does, from a program.

#include <cstdio>

#include <skymodel/skymodel.hpp>

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: files VIS MODEL...");
  const skymodel::io::Paths models(argv + 2, argv + argc);
  const skymodel::io::Summary summary =
      skymodel::io::subtract(argv[1], models, {.force = true, .verify_rows = 32});
  std::printf("%s has an rms of %g\n", summary.output.c_str(), summary.rms_after.value_or(0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
