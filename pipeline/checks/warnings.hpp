#pragma once

#include <algorithm>

#include "io/sky/model_file.hpp"
#include "pipeline/selection/selection.hpp"
#include "pipeline/statistics.hpp"

namespace skymodel::io {

using Warnings = std::vector<std::string>;
using Warn = std::function<void(const std::string&)>;

/// Passes each warning on once, and none before the work starts, so that a refusal stands alone.
class WarningLog {
 public:
  explicit WarningLog(const Warn& listener) : listener_(listener) {}

  void warn(const std::string& warning) {
    if (std::ranges::count(all_, warning) > 0) return;
    all_.push_back(warning);
    if (started_ && listener_) listener_(warning);
  }

  void start() {
    started_ = true;
    if (listener_) std::ranges::for_each(all_, listener_);
  }

  const Warnings& all() const { return all_; }

 private:
  const Warn& listener_;
  Warnings all_;
  bool started_ = false;
};

/// What can be seen before any visibility is read.
Warnings warnings_about(const Selection& selection, Operation operation);
Warnings warnings_about(const ModelFile& model, const Selection& selection);

/// For a model of offsets that are to be taken from `centre`, if its file states another.
std::optional<std::string> made_for_another_centre(const ModelFile& model, const Direction& centre);

/// What the data say of a model that was subtracted from them.
Warnings warnings_about(const Statistics& fit, const Selection& selection);

}  // namespace skymodel::io
