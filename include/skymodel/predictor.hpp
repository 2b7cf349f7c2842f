#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "skymodel/error.hpp"
#include "skymodel/observation.hpp"
#include "skymodel/sky_model.hpp"
#include "skymodel/visibility_block.hpp"

namespace skymodel {

enum class Method { automatic, reference, direct, factored, delay, grid };

/// Set fields by name: later versions add more at the end.
struct Options {
  /// "auto", "cpu", "cuda" or "cuda:0,1".
  std::string device = "auto";
  Method method = Method::automatic;
  /// Bounds the rms error, relative to the larger of the visibilities' own rms and the
  /// root-sum-square of the component fluxes. From 1e-2 to 1e-11.
  double accuracy = 1e-5;
  /// 0: as OpenMP would, which by default is the cores that this process may use. Work of under
  /// a millisecond stays on the calling thread.
  int threads = 0;
  /// Called now and then, on the calling thread, with the terms (rows x channels x components)
  /// done and in all, which are equal the last time. To cancel, throw: the exception reaches the
  /// caller, and the block is left partly changed. The plan's GPUs are held meanwhile, so it must
  /// neither predict on them nor wait for a thread that does.
  std::function<void(double done, double total)> progress = {};
  /// Roughly how many rows the whole job has, so that "auto" can leave a small one on the CPU.
  std::size_t expected_rows = 1'000'000;
  /// Average the model over each row's VisibilityBlock::intervals, as the Earth turns.
  bool time_smearing = false;
  /// Average the model over each of Observation::channel_widths.
  bool bandwidth_smearing = false;
  /// The most for grids and tables, beyond a few copies of the model.
  std::size_t memory = std::size_t{1} << 30;
  /// A fair sample of the job's baselines, in metres. With it, one grid can serve every block.
  /// Without it, a grid is sized for each block and made afresh, which pays only for large ones.
  std::vector<std::array<double, 3>> typical_uvw = {};
  /// With time smearing, the usual interval of those rows, in seconds. It only guides the plan.
  double typical_interval = 8;
};

struct Explanation {
  /// Which method takes what. These are for people, and their wording may change.
  std::vector<std::string> steps = {};
  /// A rough figure from the planner's cost model, for the plan's device and threads.
  double seconds_per_row = 0;
};

/// A plan for V = sum S(nu) G exp(+2 pi i (ul + vm + w(n - 1))), built once and applied to any
/// number of blocks. It keeps its own copy of what it needs, and threads may share it.
class Predictor {
 public:
  Predictor(const SkyModel& model, const Observation& observation, const Options& options = {});
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor&& other) noexcept;
  ~Predictor();

  void predict(const VisibilityBlock& block) const;   ///< data = model
  void subtract(const VisibilityBlock& block) const;  ///< data -= model
  void add(const VisibilityBlock& block) const;       ///< data += model

  /// Plans for another model, with the same observation and options. A GPU keeps its streams and
  /// buffers. Calls that have begun finish with the old model, which also stays if this throws.
  void set_model(const SkyModel& model);

  /// Where the plan runs: "cpu", or "cuda:" and the GPUs.
  std::string device() const;
  /// The one that takes the most terms. Never `automatic`.
  Method method() const;
  /// What the user should hear of the planning, such as a GPU that "auto" found faulty.
  std::vector<std::string> warnings() const;
  /// The manual's code for each of those.
  std::vector<std::string> warning_codes() const;
  Explanation explain() const;

 private:
  struct Plan;
  class Planning;
  std::unique_ptr<Planning> planning_;
};

}  // namespace skymodel
