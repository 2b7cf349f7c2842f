#pragma once

#include <map>
#include <optional>

#include "pipeline/plans/plans.hpp"

namespace skymodel::io {

/// Compares a sample of predicted rows with the reference, by the accuracy contract.
class Verifier {
 public:
  /// Checks `verify_rows` in each setup. For a model of many `points`, it checks a share of those
  /// rows' channels, which may leave none of some rows.
  Verifier(Plans& plans, const Selection& selection, const FileOptions& options, double points);

  /// Takes all that was predicted for one key in one block, and samples the rows that are due.
  void inspect(const PlanKey& key, const VisibilityBlock& predicted);

  /// Compares the last samples too.
  Verification finish();

 private:
  using Powers = Verification::Powers;

  struct Schedule {
    std::size_t seen = 0;
    std::size_t taken = 0;
  };

  struct Sample {
    Baseline baseline;
    std::size_t channel = 0;
    std::vector<std::complex<double>> values = {};  ///< As predicted, for each correlation.
  };

  std::size_t due(std::size_t sample, std::size_t rows) const;
  bool draw_channel();
  void take_row(const PlanKey& key, const VisibilityBlock& predicted, std::size_t row);
  void turn_to(const PlanKey& key, std::optional<ComponentIndices> components);
  Powers compare(const Sample& sample) const;
  void compare_waiting();

  Plans& plans_;
  const Selection& selection_;
  std::size_t rows_;
  int threads_;
  double channel_share_;
  double draw_ = 0;
  Verification found_;

  // These are all of one key. Samples wait so that the threads can share them.
  PlanKey key_;
  std::optional<ComponentIndices> components_;
  std::optional<cpu::Reference> reference_;
  std::vector<double> frequencies_;
  std::vector<Sample> waiting_;

  /// By setup and first channel, since a file may be read in strips.
  std::map<std::pair<std::size_t, std::size_t>, Schedule> schedules_;
};

}  // namespace skymodel::io
