#pragma once

#include "engine/jones/batch_maker.hpp"
#include "engine/plan_cache.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel {

/// What stays the same for every block that is summed from tables.
class TableSetup {
 public:
  /// The observation's only Jones term acts on X and Y.
  TableSetup(Observation observed, Options chosen, std::shared_ptr<const JonesSum> sum,
             const cpu::Cores& on_host);

  /// Null if there is none.
  std::shared_ptr<const SpreadingKernel> kernel_for(double oversampling, double tolerance) const;

  Observation observation;
  Options options;
  JonesTerm::Properties properties;
  std::shared_ptr<const JonesSum> device;
  std::shared_ptr<const JonesSum> host;
  cpu::Cores cores;
  StokesPlanes intensity;
  StokesPlanes all_planes;

 private:
  mutable PlanCache<std::pair<double, int>, SpreadingKernel> kernels_{SIZE_MAX};
};

/// Memory that one caller keeps from one time to the next.
using TableWorkspace = std::tuple<BatchMaker<float>, BatchMaker<double>>;

/// The rows of a block, and the term at their time and antennas.
struct TimeStep {
  TimeStep(const TableSetup& setup, double time, const VisibilityBlock& of);

  const VisibilityBlock& block;
  TermAtTime term;
  std::vector<JonesRow> rows;
  double longest = 0;
  double longest_sweep = 0;  ///< In metres of baseline times seconds.
};

/// Adds to the step's block some sources whose bands hold the run.
void add_run(const TableSetup& setup, const Sources& sources, const SourceIndices& members,
             const ChannelRun& run, const TimeStep& step, TableWorkspace& workspace,
             Progress& progress);

}  // namespace skymodel
