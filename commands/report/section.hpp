#pragma once

#include "commands/drawing/plot.hpp"

namespace skymodel::commands {

/// Some plots under one heading.
struct Section {
  std::string title;
  std::vector<std::string> notes = {};  ///< What they show or leave out, in sentences.
  std::vector<Plot> plots = {};
};

}  // namespace skymodel::commands
