#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// The little of CLI11 that the command needs. Its headers are slow to compile, and stop here.

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace skymodel::cli {

using Text = const std::string&;

/// Adds options to one command, under a heading. An empty heading hides them.
class Group {
 public:
  /// The option's name is put in front of any Error from this.
  using Take = std::function<void(Text)>;

  Group(CLI::App& command, std::string heading)
      : command_(&command), heading_(std::move(heading)) {}

  /// Another heading of the same command.
  Group under(std::string heading) const { return {*command_, std::move(heading)}; }

  void flag(Text name, Text help, bool& target) const;
  void value(Text name, Text placeholder, Text help, const Take& take) const;
  void repeated_value(Text name, Text placeholder, Text help, const Take& take) const;

  /// Only NAME=VALUE gives a value, so that a file name after NAME is not taken for one.
  void optional_value(Text name, Text help, Text implied, const Take& take) const;

  void path(Text name, Text help, std::filesystem::path& target) const;
  void paths(Text name, Text placeholder, Text help,
             std::vector<std::filesystem::path>& target) const;
  void require(Text name) const;

 private:
  CLI::App* command_;
  std::string heading_;
};

class Parser {
 public:
  Parser(Text purpose, Text footer);
  ~Parser();

  Group add_command(Text name, Text purpose, Text example, std::function<void()> when_chosen);

  /// False if help or the version was asked for, and has been printed. Throws a usage Error.
  bool parse(int argc, const char* const* argv);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace skymodel::cli
