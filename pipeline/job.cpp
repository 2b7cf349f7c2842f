#include "pipeline/job.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "pipeline/block_processor.hpp"
#include "pipeline/gpu/fallback.hpp"
#include "pipeline/prepare.hpp"
#include "pipeline/selection/typical_uvw.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::io {
namespace {

/// It must not depend on the threads, since it sets the size of the blocks.
Load load_of(Plans& plans, int threads) {
  constexpr double most_seconds_per_cell = 16e-9;
  const JobPredictor& plan = plans.first();
  const Strategy& strategy = plans.strategy();
  // These put much of their work into a few of the blocks.
  const bool uneven = plan.method == Method::grid || strategy.large_grid || strategy.has_cache();
  const auto channels = static_cast<double>(plans.groups().front().channels);
  const bool quick = plan.explanation.seconds_per_row * threads < most_seconds_per_cell * channels;
  return plan.device == "cpu" && quick && !uneven ? Load::light : Load::heavy;
}

/// The steps of run_pass(), and what passes from one to the next.
class Job {
 public:
  Job(Operation operation, BlockSource& source, const FileOptions& options, const JobOutput& output,
      Ranks& ranks, WarningLog& warnings)
      : operation_(operation),
        source_(source),
        options_(options),
        output_(output),
        ranks_(ranks),
        selection_(source, options),
        summary_{.rows = selection_.rows, .pol_convention = selection_.convention},
        warnings_(warnings),
        warn_([this](const Warning& it) { warnings_.warn(it); }) {}

  /// Checks the data and the models, and makes one sky of them. False if the job is to be skipped.
  bool prepare(std::vector<ModelFile> models) {
    model_ = prepare_job(operation_, std::move(models), selection_, options_, output_, warnings_,
                         summary_);
    require_same_terms();
    return !summary_.skipped;
  }

  /// It has no warnings, since the run that did the work gave them.
  Outcome skip() {
    summary_.rows = 0;
    return {summary_};
  }

  /// Makes the first plan, so that a model or device that will not do is refused before any
  /// writing.
  void plan() {
    const Stopwatch planning;
    Options options = options_.compute;
    options.memory = options_.memory;
    progress_ = {options.progress, static_cast<double>(summary_.components), summary_.terms};
    if (options.progress) options.progress = [this](double it, double) { progress_.report(it); };
    Strategy strategy = Strategy::choose(model_.sky, selection_, options, model_.cuts_at_horizon,
                                         ranks_, model_.maps);
    Plans& plans =
        plans_.emplace(model_.sky, selection_, std::move(options), warn_, std::move(strategy));
    plans.start(plans.strategy().may_use_slabs ? ranks_.slab_planner(plans.problems())
                                               : MakeJobPredictor());
    findings_.devices = {plans.first().device};
    findings_.seconds_compute = planning.seconds();
    summary_.method = plans.first().method;
    gather_warnings();
  }

  void explain() {
    if (output_.check && ranks_.is_root()) warn_of_failures();
    warnings_.check();
    findings_.seconds_estimated = plans_.value().explain(summary_.plan);
  }

  /// Reads every block, applies the model, and writes it to an output that is not yet visible.
  void stream(BlockObserver* observer) {
    Plans& plans = plans_.value();
    const JobPredictor& first = plans.first();
    if (first.method == Method::delay || first.method == Method::grid ||
        selection_.terms.traits().by_time)
      source_.keep_channels_together();
    const Load load = load_of(plans, thread_count(options_.compute));
    source_.prefer_blocks_of(load == Load::light
                                 ? cached_memory
                                 : plans.strategy().block_memory(options_.memory, first));
    if (observer != nullptr) observer->start(selection_, model_.sky, sample_uvw());
    const double seconds_per_cell =
        first.explanation.seconds_per_row / static_cast<double>(plans.groups().front().channels);
    sink_ = output_.start({std::move(model_.history), selection_, seconds_per_cell});
    warnings_.check();

    BlockProcessor processor(plans, selection_, operation_, options_, progress_, observer);
    GpuWatch watch(ranks_, options_.compute.device, first.on_gpu());
    const auto process = [&](Block& block) {
      if (!watch.attempt([&] { processor.process(block); }))
        block.selected.assign(block.extent.rows, 0);
    };
    std::function<void(Block&)> start;
    if (plans.strategy().queues_blocks(first))
      start = [&](Block& block) { watch.attempt([&] { processor.start(block); }); };
    // After a failure, the writer may be waiting for another rank.
    io::stream(
        source_, process, *sink_, [&] { ranks_.abort(); }, load, start);
    watch.attempt([&] { processor.finish(findings_); });
    watch.finish();
    // Rows with bad uvw were passed over. Ranks count only their own shares.
    if (ranks_.size() == 1) progress_.report(progress_.total);
    if (observer != nullptr) {
      for (const std::span<double> sums : observer->close_sums()) ranks_.reduce(sums);
      if (ranks_.is_root()) observer->finish();
    }
    gather_warnings();
  }

  /// Judges the work of all the ranks. Any output appears only if that passes.
  Outcome summarise() {
    ranks_.reduce(&findings_);
    if (!ranks_.is_root()) return {};
    summary_.verify_error = findings_.verification.checked_error(options_.compute.accuracy);
    summary_.verify_samples = findings_.verification.samples;
    summary_.device = joined_devices(findings_.devices);
    summary_.seconds_compute = findings_.seconds_compute;
    summary_.seconds_estimated = findings_.seconds_estimated;
    summary_.components_below_horizon = std::ranges::count(findings_.horizon.has_set, 1);
    summarise_fit(findings_.statistics, operation_, summary_);
    if (sink_) {
      warn_about_findings();
      warnings_.check();
      sink_->finish();
    }
    warnings_.copy_to(summary_);
    return {summary_, findings_.statistics};
  }

 private:
  /// Each rank reads the files of beams and gains for itself.
  void require_same_terms() {
    std::vector<std::string> all;
    for (const TermMark& mark : selection_.terms.marks())
      all.push_back(fmt::format("{} {:016x}", mark.kind, mark.fingerprint));
    const std::size_t own = all.size();
    if (own == 0) return;
    ranks_.gather(&all);
    for (std::size_t index = own; index < all.size(); ++index) {
      if (all[index] == all[index % own]) continue;
      fail(ErrorKind::system,
           "rank {} finds other files than rank 0 does for {}; put them on a file system that "
           "every rank shares",
           index / own, selection_.terms.marks()[index % own].options);
    }
  }

  /// Passes the others' warnings to the root. Those about the rows come once from each rank, with
  /// figures of its own, so after the stream only one of each wording is kept.
  void gather_warnings() {
    const auto wording = [](const Warning& warning) {
      std::string text = warning.text;
      std::erase_if(text, [](unsigned char c) { return std::isalpha(c) == 0; });
      return text;
    };
    Warnings all = warnings_.all();
    ranks_.gather(&all);
    for (const Warning& it : all) {
      if (!sink_ || std::ranges::count(warnings_.all(), wording(it), wording) == 0) warn_(it);
    }
  }

  /// Only the root surveys the file for it.
  std::vector<Triple> sample_uvw() {
    std::vector<Triple> uvw;
    if (ranks_.is_root()) uvw = typical_uvw(selection_, true);
    ranks_.broadcast(&uvw);
    return uvw;
  }

  void warn_of_failures() {
    try {
      output_.check();
    } catch (const Error& error) {
      warn_(warning("would-fail", "the run would be refused: {}", error.what()));
    }
    std::optional<RowFault> fault;
    selection_.visit_rows([&](const RowLabel& row, std::size_t number) {
      if (!fault) fault = fault_of(row, number, selection_);
    });
    if (fault) warn_(warning("would-fail", "the run may be refused: {}", fault->text));
  }

  void warn_about_findings() {
    if (!findings_.horizon.has_set.empty() && !findings_.horizon.ever_seen &&
        !model_.chosen_by_place) {
      warn_(
          warning("horizon",
                  "the whole model is below the horizon at every time; is this the right model?"));
    }
    if (const auto doubt = warning_about(findings_.flagged_gains, options_.gains)) warn_(*doubt);
    warnings_.warn(
        warnings_about(findings_.statistics, operation_, selection_, summary_.models.size()));
    if (options_.verify_rows > 0 && !summary_.verify_error) {
      warn_(warning("not-verified",
                    "nothing was verified, since no row has a finite baseline longer than zero"));
    }
  }

  Operation operation_;
  BlockSource& source_;
  const FileOptions& options_;
  const JobOutput& output_;
  Ranks& ranks_;
  Selection selection_;
  Summary summary_;
  WarningLog& warnings_;
  Warn warn_;
  PreparedModel model_;
  JobProgress progress_;
  std::optional<Plans> plans_;
  std::unique_ptr<BlockSink> sink_;
  Findings findings_;
};

}  // namespace

Outcome run_pass(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                 const FileOptions& options, const JobOutput& output, Ranks& ranks,
                 BlockObserver* observer, WarningLog& warnings) {
  Job job(operation, source, options, output, ranks, warnings);
  if (!job.prepare(std::move(models))) return job.skip();
  job.plan();
  options.explain ? job.explain() : job.stream(observer);
  return job.summarise();
}

}  // namespace skymodel::io
