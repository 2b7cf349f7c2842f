#pragma once

#include <optional>

#include "commands/air/air.hpp"
#include "commands/image/dirty_image.hpp"
#include "commands/simulate/simulate.hpp"
#include "pipeline/convert.hpp"
#include "skymodel/files.hpp"

namespace skymodel::cli {

enum class Command {
  subtract,
  add,
  predict,
  divide,
  peel,
  image,
  simulate,
  air,
  info,
  convert,
  devices
};

struct Arguments {
  Command command = Command::devices;
  std::filesystem::path input;
  io::Paths models;
  io::FileOptions options;
  io::Simulation simulation;
  commands::AirRequest air;
  io::Conversion conversion;
  commands::ImageRequest image;
  std::filesystem::path report;
  bool check = false;  ///< Of `devices`.
  bool json = false;
  bool quiet = false;
};

/// Empty if help or the version was asked for, and has been printed. Throws a usage Error.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace skymodel::cli
