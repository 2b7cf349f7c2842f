// A libFuzzer target for the text parsers, run by scripts/fuzz. Any input must give either a valid
// result or an Error that is one line of plain text.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "core/sky/validate.hpp"
#include "io/regions/region_file.hpp"
#include "io/sky/model_file.hpp"
#include "skymodel/error.hpp"

namespace skymodel::test {
namespace {

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", what);
  std::abort();
}

void require_plain(const std::string& message) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 127; };
  require(std::ranges::none_of(message, is_control), message.c_str());
}

/// The error's message, if there is one.
std::string attempt(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const Error& error) {
    require_plain(error.what());
    return error.what();
  }
  return {};
}

void fuzz(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::filesystem::path path = "/proc/self/fd/" + std::to_string(file);
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size),
          "cannot store the input");

  io::ModelFile model;
  const auto read_as = [&](const char* format) {
    return attempt([&] {
      model =
          io::read_model_files({path}, {.format = format, .drop_invalid = size % 2 == 0}).front();
    });
  };
  // Detection would lose most mutations of a format that it knows by a mark.
  static const char* const only = std::getenv("SKYMODEL_FUZZ_FORMAT");
  if (only != nullptr) {
    read_as(only);
  } else if (read_as("").find("cannot tell") != std::string::npos) {
    read_as(std::array{"list", "table", "difmap"}[size % 3]);
    attempt([&] { io::read_region_file(path, false, model.warnings); });
  }
  for (const Component& component : model.sky.components) validate(component);
  for (const Warning& warning : model.warnings) require_plain(warning.text);
}

}  // namespace
}  // namespace skymodel::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  skymodel::test::fuzz(data, size);
  return 0;
}
