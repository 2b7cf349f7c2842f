#pragma once

#include <map>
#include <set>

#include "io/sky/model_file.hpp"
#include "pipeline/horizon/verticals.hpp"

namespace skymodel::io {

/// How low a model gets in the selected rows that are phased to the sky, to about half a degree.
/// The rows are surveyed when that is first needed.
class Elevations {
 public:
  explicit Elevations(const Selection& selection) : selection_(selection) {}

  /// Whether the selection's horizon may leave out any of the model. Throws if the file does not
  /// say enough to tell.
  bool may_be_cut(const ModelFile& model);

  /// If no horizon was given, and one would matter.
  std::optional<Warning> doubt_about(const ModelFile& model);

 private:
  std::optional<double> elevation_below(double limit, const ModelFile& model, double lowest_centre);
  void survey();

  const Selection& selection_;
  std::optional<Verticals> verticals_;
  bool surveyed_ = false;
  /// All that was overhead at an antenna of each field's rows.
  std::map<const Field*, std::set<Vector3>> zeniths_;
};

}  // namespace skymodel::io
