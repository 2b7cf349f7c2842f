#include "pipeline/checks/warning_log.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "core/base/fail.hpp"

namespace skymodel::io {

Warnings warnings_from(const std::vector<std::string>& codes,
                       const std::vector<std::string>& texts) {
  Warnings warnings;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    warnings.push_back({codes.at(index), texts[index]});
  }
  return warnings;
}

StrictError::StrictError(const std::string& message, Warnings all)
    : Error(cause::strict.kind, message, cause::strict.code),
      warnings_(std::make_shared<Warnings>(std::move(all))) {}

void WarningLog::warn(const Warning& warning) {
  if (std::ranges::count(all_, warning) > 0) return;
  all_.push_back(warning);
  if (started_) pass_on(warning);
}

void WarningLog::pass_on(const Warning& warning) const {
  if (options_.on_warning) options_.on_warning(warning.text);
  if (options_.on_coded_warning) options_.on_coded_warning(warning.code, warning.text);
}

void WarningLog::warn(const Warnings& warnings) {
  for (const Warning& each : warnings) warn(each);
}

void WarningLog::check() {
  if (!std::exchange(started_, true)) {
    for (const Warning& each : all_) pass_on(each);
  }
  if (!strict_) return;
  std::set<std::string> refused;
  for (const Warning& each : all_) {
    if (std::ranges::count(options_.allow, each.code) == 0) refused.insert(each.code);
  }
  if (refused.empty()) return;
  throw StrictError(fmt::format("--strict accepts no warning, so no output was kept; remove the "
                                "cause, or give --allow {}",
                                fmt::join(refused, ",")),
                    all_);
}

}  // namespace skymodel::io
