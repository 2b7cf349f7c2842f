#pragma once

#include <map>
#include <optional>

#include "pipeline/plans/plans.hpp"

namespace skymodel::io {

/// Predictions that one reference can check. It needs nothing else, so any thread may compare it.
struct SampleBatch {
  struct Sample {
    Baseline baseline;
    double time = 0;
    std::size_t channel = 0;  ///< Among the setup's selected ones.
    double frequency = 0;
    std::vector<std::complex<double>> values = {};  ///< As predicted, for each correlation.
    /// The exact sum, and the power of the fluxes, of any maps that the reference does not have.
    std::vector<std::complex<double>> exact = {};
    double flux_power = 0;

    void add_exact(const cpu::Reference& of);
  };

  Verification::Powers compare(Sample sample) const;

  std::shared_ptr<const cpu::Reference> reference = {};
  std::size_t setup = 0;
  std::vector<Sample> samples = {};
  double rounding = 0;  ///< As in Verification.
};

/// Takes an even sample of a job's predictions, which is the same in every run.
class Sampler {
 public:
  using Take = std::function<void(SampleBatch)>;

  /// Looks at `rows` in each setup. If those have more than `samples` channels in all, it takes a
  /// share of them, which may leave none of some rows.
  Sampler(Plans& plans, const Selection& selection, std::size_t rows, double samples, Take take);

  /// Takes all that was predicted for one key in one block, and samples the rows that are due.
  void inspect(const PlanKey& key, const VisibilityBlock& predicted);

  /// Passes on the samples that are waiting for their batch to fill.
  void flush();

 private:
  struct Schedule {
    std::size_t seen = 0;
    std::size_t taken = 0;
  };

  std::size_t due(std::size_t sample, std::size_t rows) const;
  bool draw_channel();
  void take_row(const PlanKey& key, const VisibilityBlock& predicted, std::size_t row);
  void add_maps();
  void turn_to(const PlanKey& key, std::optional<ComponentIndices> components);

  Plans& plans_;
  const Selection& selection_;
  std::size_t rows_;
  Take take_;
  double channel_share_;
  double draw_ = 0;

  // These are all of one key.
  PlanKey key_;
  std::optional<ComponentIndices> components_;
  std::vector<double> frequencies_;
  SampleBatch waiting_;

  /// By setup and first channel, since a file may be read in strips.
  std::map<std::pair<std::size_t, std::size_t>, Schedule> schedules_;
};

}  // namespace skymodel::io
