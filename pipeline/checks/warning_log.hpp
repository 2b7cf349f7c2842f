#pragma once

#include <memory>

#include "core/base/warning.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Joins the two lists that the public interfaces give.
Warnings warnings_from(const std::vector<std::string>& codes,
                       const std::vector<std::string>& texts);

/// What FileOptions::strict makes of a run's warnings.
class StrictError : public Error {
 public:
  StrictError(const std::string& message, Warnings all);

  const Warnings& warnings() const { return *warnings_; }

 private:
  std::shared_ptr<const Warnings> warnings_;  // Shared, so that a copy cannot throw.
};

/// Passes each warning on once, and none before the work starts, so that a refusal stands alone.
class WarningLog {
 public:
  /// Of several ranks only the root `judges`, since it hears the warnings of all.
  explicit WarningLog(const FileOptions& options, bool judges = true)
      : options_(options), strict_(options.strict && judges) {}

  void warn(const Warning& warning);
  void warn(const Warnings& warnings);

  /// Passes on those that were held back, and throws a StrictError if the options do not allow one.
  /// Call it before the work starts, and again before any output appears.
  void check();

  const Warnings& all() const { return all_; }

  template <typename AnySummary>
  void copy_to(AnySummary& summary) const {
    summary.warnings = list_of(all_, &Warning::text);
    summary.warning_codes = list_of(all_, &Warning::code);
  }

 private:
  void pass_on(const Warning& warning) const;

  const FileOptions& options_;
  bool strict_;
  Warnings all_;
  bool started_ = false;
};

}  // namespace skymodel::io
