#include "cli/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/base/fail.hpp"

namespace skymodel::cli {
namespace {

Group::Take with_name(Text name, const Group::Take& take) {
  return [name, take](Text text) { at_place(name, [&] { take(text); }); };
}

}  // namespace

void Group::flag(Text name, Text help, bool& target) const {
  const auto set = [&target] { target = true; };
  command_->add_flag_callback(name, set, help)->group(heading_);
}

void Group::value(Text name, Text placeholder, Text help, const Take& take) const {
  command_->add_option_function<std::string>(name, with_name(name, take), help)
      ->type_name(placeholder)
      ->group(heading_);
}

void Group::repeated_value(Text name, Text placeholder, Text help, const Take& take) const {
  command_->add_option(name, help)
      ->take_all()
      ->each(with_name(name, take))
      ->type_name(placeholder)
      ->group(heading_);
}

void Group::optional_value(Text name, Text help, Text implied, const Take& take) const {
  const auto either = [=](Text text) { take(text == "true" ? implied : text); };
  command_->add_flag(name, help)->each(with_name(name, either))->group(heading_);
}

void Group::path(Text name, Text help, std::filesystem::path& target) const {
  command_->add_option(name, target, help)->type_name("")->group(heading_);
}

void Group::paths(Text name, Text placeholder, Text help,
                  std::vector<std::filesystem::path>& target) const {
  command_->add_option(name, target, help)->type_name(placeholder)->group(heading_);
}

void Group::require(Text name) const {
  command_->get_option(name)->required();
}

Parser::Parser(Text purpose, Text footer) : app_(std::make_unique<CLI::App>(purpose, "skymodel")) {
  app_->set_version_flag("--version", "skymodel " SKYMODEL_VERSION);
  app_->footer(footer);
  app_->get_formatter()->column_width(36);
  app_->require_subcommand(0, 1);
}

Parser::~Parser() = default;

Group Parser::add_command(Text name, Text purpose, Text example,
                          std::function<void()> when_chosen) {
  CLI::App& command = *app_->add_subcommand(name, purpose);
  command.footer("Example:\n  skymodel " + name + example);
  command.callback(std::move(when_chosen));
  // Versions of CLI11 spell this heading differently.
  return {command, command.get_help_ptr()->get_group()};
}

bool Parser::parse(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app_->get_subcommands();
    fail(ErrorKind::usage, "{}; see `skymodel {}--help`", error.what(),
         chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (app_->get_subcommands().empty()) {
    fail(ErrorKind::usage,
         "give a command, as in `skymodel subtract vis.h5 model.cc`; see `skymodel --help`");
  }
  return true;
}

}  // namespace skymodel::cli
