#include "pipeline/file_list.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/model_scale.hpp"

namespace skymodel::io {
namespace {

std::string naming(const std::filesystem::path& file, const std::string& text) {
  return text.starts_with(file.string()) ? text : fmt::format("{}: {}", file.string(), text);
}

/// Throws if two of the paths are one file, which two ranks might then write at once.
void require_all_distinct(const Paths& paths, std::string_view remedy) {
  std::map<std::string, const std::filesystem::path*> seen;
  for (const std::filesystem::path& path : paths) {
    struct stat found = {};
    const std::string key = stat(path.c_str(), &found) == 0
                                ? fmt::format("{} {}", found.st_dev, found.st_ino)
                                : weakly_canonical(absolute(path)).string();
    const auto [earlier, is_new] = seen.emplace(key, &path);
    if (is_new) continue;
    fail(ErrorKind::input, "{} and {} are one file; {}", earlier->second->string(), path.string(),
         remedy);
  }
}

/// The seconds that a file should take.
double cost_of(const Outcome& outcome) {
  const Summary& plan = outcome.summary;
  // Copying, which a small model's estimate would leave out. An empty model has no terms.
  constexpr double seconds_a_cell = 3e-8;
  const double cells = plan.terms / std::max(1.0, static_cast<double>(plan.components));
  return plan.seconds_estimated + seconds_a_cell * std::max(cells, static_cast<double>(plan.rows));
}

/// The rank for each file: the longest first, each to the rank with the least so far.
std::vector<int> owners_of(std::vector<Outcome> plans, int ranks) {
  std::ranges::stable_sort(plans, std::greater(), cost_of);
  std::vector<int> owners(plans.size());
  std::vector<double> loads(ranks);
  for (const Outcome& plan : plans) {
    const auto least = std::ranges::min_element(loads);
    *least += cost_of(plan);
    owners[plan.input] = static_cast<int>(least - loads.begin());
  }
  return owners;
}

class ListJob {
 public:
  ListJob(Operation operation, const Paths& inputs, const Paths& models, const FileOptions& options,
          Ranks& ranks)
      : operation_(operation),
        inputs_(inputs),
        model_paths_(models),
        options_(options),
        ranks_(ranks),
        models_(read_at_root(ranks, models, options)),
        warnings_(options, ranks.is_root()) {}

  /// Everything short of writing, so that most refusals come before the first output.
  std::vector<Outcome> plan() {
    FileOptions options = quiet_options();
    options.explain = true;
    options.strict = false;  // The root judges them all together.
    std::vector<Outcome> plans;
    for (std::size_t index = ranks_.rank(); index < inputs_.size(); index += ranks_.size()) {
      plans.push_back(run(index, options));
    }
    plans = in_order(std::move(plans));
    if (!ranks_.is_root()) return plans;

    Paths files = inputs_;
    for (const Outcome& plan : plans) {
      const Summary& summary = plan.summary;
      if (!options_.in_place && !summary.skipped && summary.output_column.empty())
        files.push_back(summary.output);
    }
    require_all_distinct(files, "the output of one input may not be another, or another's output");
    if (std::ssize(inputs_) < ranks_.size()) {
      warnings_.warn(warning("idle-ranks",
                             "each file goes whole to one rank, so {} of the {} ranks have none",
                             ranks_.size() - std::ssize(inputs_), ranks_.size()));
    }
    const auto convention_of = [](const Outcome& it) { return it.summary.pol_convention; };
    if (std::ranges::count(plans, convention_of(plans.front()), convention_of) <
        std::ssize(plans)) {
      warnings_.warn(warning("other-convention",
                             "the files differ in their pol convention, and each gets its own"));
    }
    pass_on_warnings(plans);
    warnings_.check();
    return plans;
  }

  std::vector<Outcome> write(std::vector<Outcome> plans, const OnWritten& on_written) {
    ranks_.broadcast(&plans);
    const std::vector<int> owners = owners_of(plans, ranks_.size());
    double terms = 0;
    for (const Outcome& plan : plans) terms += plan.summary.terms;

    FileOptions options = quiet_options();
    double terms_before = 0;
    if (const auto& progress = options_.compute.progress) {
      options.compute.progress = [&](double done, double) { progress(terms_before + done, terms); };
    }
    std::vector<Outcome> results;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (owners[index] != ranks_.rank()) continue;
      const Summary& summary = results.emplace_back(run(index, options)).summary;
      terms_before += summary.terms;
      on_written(summary);
    }
    results = in_order(std::move(results));
    pass_on_warnings(results);
    return results;
  }

  /// The times are those of the busiest rank.
  ListSummary summarise(const std::vector<Outcome>& plans, std::vector<Outcome> outcomes) const {
    const auto is_skipped = [](const Outcome& it) { return it.summary.skipped; };
    const auto worked = std::ranges::find_if_not(outcomes, is_skipped);
    ListSummary list = {(worked != outcomes.end() ? *worked : outcomes.front()).summary};
    Summary& total = list.total;
    total = {.components = total.components,
             .flux = total.flux,
             .method = total.method,
             .pol_convention = total.pol_convention,
             .components_left_out = total.components_left_out,
             .flux_left_out = total.flux_left_out,
             .models = total.models,
             .skipped = total.skipped,
             .beam = total.beam};
    warnings_.copy_to(total);
    const std::vector<int> owners = owners_of(plans, ranks_.size());
    std::vector<double> computed(ranks_.size());
    std::vector<double> estimated(ranks_.size());
    std::vector<std::string> devices;
    Statistics fit;
    for (Outcome& outcome : outcomes) {
      const Summary& file = list.files.emplace_back(std::move(outcome.summary));
      total.rows += file.rows;
      total.terms += file.terms;
      if (total.conversions.empty()) total.conversions = file.conversions;
      total.verify_error = std::max(total.verify_error, file.verify_error);
      total.flux_beyond_beam = std::max(total.flux_beyond_beam, file.flux_beyond_beam);
      total.verify_samples += file.verify_samples;
      total.components_below_horizon =
          std::max(total.components_below_horizon, file.components_below_horizon);
      computed[owners[outcome.input]] += file.seconds_compute;
      estimated[owners[outcome.input]] += file.seconds_estimated;
      devices.push_back(file.device);
      fit += outcome.statistics;
      if (!file.peel) continue;
      if (!total.peel) total.peel = {file.peel->solve};
      total.peel->cells += file.peel->cells;
      total.peel->cells_converged += file.peel->cells_converged;
    }
    total.device = joined_devices(devices);
    total.seconds_compute = std::ranges::max(computed);
    total.seconds_estimated = std::ranges::max(estimated);
    total.scale_applied = given_scale(options_);
    summarise_fit(fit, operation_ == Operation::peel ? Operation::subtract : operation_, total);
    return list;
  }

 private:
  FileOptions quiet_options() const {
    FileOptions options = options_;
    options.on_warning = {};
    options.on_coded_warning = {};
    options.compute.progress = {};
    return options;
  }

  Outcome run(std::size_t index, const FileOptions& options) const try {
    const ListMember member = {models_, options.explain && !options_.explain};
    Outcome outcome =
        apply(operation_, inputs_[index], model_paths_, options, one_rank(), nullptr, &member);
    outcome.input = index;
    return outcome;
  } catch (const StrictError& error) {
    // Its warnings came with the work, and nobody has heard them yet.
    Warnings late = error.warnings();
    for (Warning& it : late) it.text = naming(inputs_[index], it.text);
    throw StrictError(fmt::format("{}: {} ({}). Files that were finished before it stay written",
                                  inputs_[index].string(), error.what(),
                                  fmt::join(list_of(error.warnings(), &Warning::text), "; ")),
                      std::move(late));
  } catch (const Error& error) {
    const bool exists = error.code() == std::string_view(cause::exists.code);
    fail(error, "{}{}", naming(inputs_[index], error.what()),
         exists ? "; or leave it out of the list, as --skip-done does if it is finished" : "");
  }

  std::vector<Outcome> in_order(std::vector<Outcome> own) {
    ranks_.gather(&own);
    std::ranges::sort(own, {}, &Outcome::input);
    return own;
  }

  /// A warning that every file has is given once. The others name their file.
  void pass_on_warnings(const std::vector<Outcome>& outcomes) {
    std::map<std::string, std::size_t> counts;
    for (const Outcome& outcome : outcomes) {
      for (const std::string& warning : outcome.summary.warnings) counts[warning] += 1;
    }
    for (const Outcome& outcome : outcomes) {
      for (Warning& it : warnings_from(outcome.summary.warning_codes, outcome.summary.warnings)) {
        if (counts[it.text] < outcomes.size()) it.text = naming(inputs_[outcome.input], it.text);
        warnings_.warn(it);
      }
    }
  }

  Operation operation_;
  const Paths& inputs_;
  const Paths& model_paths_;
  const FileOptions& options_;
  Ranks& ranks_;
  std::vector<ModelFile> models_;
  WarningLog warnings_;
};

}  // namespace

ListSummary apply_to_list(Operation operation, const Paths& inputs, const Paths& models,
                          const FileOptions& options, Ranks& ranks, const OnWritten& on_written) {
  const Stopwatch stopwatch;
  if (!options.output.empty()) {
    fail(ErrorKind::usage,
         "-o names one output, and there are {} visibility files; without it, each gets its own",
         inputs.size());
  }
  if (!options.save_gains.empty()) {
    fail(ErrorKind::usage,
         "--save-gains names one file, and there are {} visibility files; peel each in a run of "
         "its own",
         inputs.size());
  }
  if (ranks.is_root()) {
    for (const auto& input : inputs) check_options(operation, input, models, options);
    require_all_distinct(inputs, "give it once");
  }
  ranks.require_shared(inputs);
  ListJob job(operation, inputs, models, options, ranks);
  const std::vector<Outcome> plans = job.plan();
  std::vector<Outcome> results = options.explain ? plans : job.write(plans, on_written);
  if (!ranks.is_root()) return {};
  ListSummary list = job.summarise(plans, std::move(results));
  list.total.seconds_total = stopwatch.seconds();
  return list;
}

}  // namespace skymodel::io
