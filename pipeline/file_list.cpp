#include "pipeline/file_list.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <sys/stat.h>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "pipeline/plans.hpp"
#include "pipeline/ranks/parcels.hpp"
#include "pipeline/ranks/shared_copy.hpp"

namespace skymodel::io {
namespace {

struct Entry {
  std::size_t index = 0;  ///< Among the inputs.
  Outcome outcome = {};
};

void carry(Parcel& parcel, Entry& entry) {
  parcel(entry.index, entry.outcome.summary, entry.outcome.statistics);
}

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

/// The rank for each file: the longest first, each to the rank with the least so far.
std::vector<int> owners_of(const std::vector<Entry>& plans, int ranks) {
  const auto cost_of = [&](std::size_t file) {
    const Summary& plan = plans[file].outcome.summary;
    // Copying, which a small model's estimate would leave out. An empty model has no terms.
    constexpr double seconds_a_cell = 3e-8;
    const double cells = plan.terms / std::max(1.0, static_cast<double>(plan.components));
    return plan.seconds_estimated +
           seconds_a_cell * std::max(cells, static_cast<double>(plan.rows));
  };
  std::vector<std::size_t> order(plans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), cost_of);
  std::vector<int> owners(plans.size());
  std::vector<double> loads(ranks);
  for (const std::size_t file : order) {
    const auto least = std::ranges::min_element(loads);
    *least += cost_of(file);
    owners[file] = static_cast<int>(least - loads.begin());
  }
  return owners;
}

class ListJob {
 public:
  ListJob(Operation operation, const Paths& inputs, const Paths& models, const FileOptions& options,
          Communicator& comm)
      : operation_(operation),
        inputs_(inputs),
        model_paths_(models),
        options_(options),
        comm_(comm),
        models_(read_together(comm, models, options)) {}

  /// Everything short of writing, so that most refusals come before the first output.
  std::vector<Entry> plan() {
    FileOptions options = quiet_options();
    options.explain = true;
    std::vector<Entry> plans;
    for (std::size_t index = comm_.rank(); index < inputs_.size(); index += comm_.size()) {
      plans.push_back(run(index, options));
      if (!options_.explain) check_output(inputs_[index], plans.back().outcome);
    }
    plans = in_order(std::move(plans));
    if (!comm_.is_root()) return plans;

    Paths files = inputs_;
    for (const Entry& plan : plans) {
      const Summary& summary = plan.outcome.summary;
      if (!options_.in_place && summary.output_column.empty()) files.push_back(summary.output);
    }
    require_all_distinct(files, "the output of one input may not be another, or another's output");
    if (std::ssize(inputs_) < comm_.size()) {
      warn(fmt::format("each file goes whole to one rank, so {} of the {} ranks have none",
                       comm_.size() - std::ssize(inputs_), comm_.size()));
    }
    const auto convention_of = [](const Entry& it) { return it.outcome.summary.pol_convention; };
    if (std::ranges::count(plans, convention_of(plans.front()), convention_of) <
        std::ssize(plans)) {
      warn("the files differ in their pol convention, and each gets its own");
    }
    pass_on_warnings(plans);
    return plans;
  }

  std::vector<Entry> write(const std::vector<Entry>& plans, const OnWritten& on_written) {
    std::vector<int> owners = owners_of(plans, comm_.size());
    double terms = 0;
    for (const Entry& plan : plans) terms += plan.outcome.summary.terms;
    broadcast(comm_, owners, terms);

    FileOptions options = quiet_options();
    double terms_before = 0;
    if (const auto& progress = options_.compute.progress) {
      options.compute.progress = [&](double done, double) { progress(terms_before + done, terms); };
    }
    std::vector<Entry> results;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (owners[index] != comm_.rank()) continue;
      const Summary& summary = results.emplace_back(run(index, options)).outcome.summary;
      terms_before += summary.terms;
      on_written(summary);
    }
    results = in_order(std::move(results));
    pass_on_warnings(results);
    return results;
  }

  /// The times are those of the busiest rank.
  ListSummary summarise(const std::vector<Entry>& plans, std::vector<Entry> entries) const {
    ListSummary list = {entries.front().outcome.summary};
    Summary& total = list.total;
    total = {.components = total.components,
             .flux = total.flux,
             .method = total.method,
             .pol_convention = total.pol_convention,
             .warnings = warnings_,
             .components_left_out = total.components_left_out,
             .flux_left_out = total.flux_left_out};
    const std::vector<int> owners = owners_of(plans, comm_.size());
    std::vector<double> computed(comm_.size());
    std::vector<double> estimated(comm_.size());
    std::vector<std::string> devices;
    Statistics fit;
    for (Entry& entry : entries) {
      const Summary& file = list.files.emplace_back(std::move(entry.outcome.summary));
      total.rows += file.rows;
      total.terms += file.terms;
      total.verify_error = std::max(total.verify_error, file.verify_error);
      total.verify_samples += file.verify_samples;
      total.components_below_horizon =
          std::max(total.components_below_horizon, file.components_below_horizon);
      computed[owners[entry.index]] += file.seconds_compute;
      estimated[owners[entry.index]] += file.seconds_estimated;
      devices.push_back(file.device);
      fit += entry.outcome.statistics;
    }
    total.device = joined_devices(devices);
    total.seconds_compute = std::ranges::max(computed);
    total.seconds_estimated = std::ranges::max(estimated);
    summarise_fit(fit, operation_, total);
    return list;
  }

 private:
  FileOptions quiet_options() const {
    FileOptions options = options_;
    options.on_warning = {};
    options.compute.progress = {};
    return options;
  }

  Entry run(std::size_t index, const FileOptions& options) const try {
    const ReadModels copy_models = [&] { return models_; };
    return {index, apply(operation_, inputs_[index], model_paths_, copy_models, options, alone())};
  } catch (const Error& error) {
    throw Error(error.kind(), naming(inputs_[index], error.what()));
  }

  /// The writer would refuse these too, but perhaps hours later.
  void check_output(const std::filesystem::path& input, const Outcome& plan) const {
    if (options_.force || options_.in_place || !plan.output_exists) return;
    const Summary& summary = plan.summary;
    fail(ErrorKind::system,
         "{}: its output {} exists; leave it out of the list, or give --force to overwrite that",
         input.string(),
         summary.output_column.empty() ? summary.output.string()
                                       : "column " + summary.output_column);
  }

  std::vector<Entry> in_order(std::vector<Entry> mine) {
    std::vector<Entry> all(comm_.is_root() ? inputs_.size() : 0);
    for (Entry& entry : gather(comm_, std::move(mine))) std::swap(all[entry.index], entry);
    return all;
  }

  /// A warning that every file has is given once. The others name their file.
  void pass_on_warnings(const std::vector<Entry>& entries) {
    std::map<std::string, std::size_t> counts;
    for (const Entry& entry : entries) {
      for (const std::string& warning : entry.outcome.summary.warnings) counts[warning] += 1;
    }
    for (const Entry& entry : entries) {
      for (const std::string& warning : entry.outcome.summary.warnings) {
        warn(counts[warning] == entries.size() ? warning : naming(inputs_[entry.index], warning));
      }
    }
  }

  void warn(const std::string& warning) {
    if (std::ranges::count(warnings_, warning) > 0) return;
    warnings_.push_back(warning);
    if (options_.on_warning) options_.on_warning(warning);
  }

  Operation operation_;
  const Paths& inputs_;
  const Paths& model_paths_;
  const FileOptions& options_;
  Communicator& comm_;
  std::vector<ModelFile> models_;
  std::vector<std::string> warnings_;
};

}  // namespace

ListSummary apply_to_list(Operation operation, const Paths& inputs, const Paths& models,
                          const FileOptions& options, Communicator& comm,
                          const OnWritten& on_written) {
  const Stopwatch stopwatch;
  if (!options.output.empty()) {
    fail(ErrorKind::usage,
         "-o names one output, and there are {} visibility files; without it, each gets its own",
         inputs.size());
  }
  if (comm.is_root()) {
    for (const auto& input : inputs) check_options(operation, input, models, options);
    require_all_distinct(inputs, "give it once");
  }
  require_shared(comm, inputs);
  ListJob job(operation, inputs, models, options, comm);
  const std::vector<Entry> plans = job.plan();
  std::vector<Entry> results = options.explain ? plans : job.write(plans, on_written);
  if (!comm.is_root()) return {};
  ListSummary list = job.summarise(plans, std::move(results));
  list.total.seconds_total = stopwatch.seconds();
  return list;
}

}  // namespace skymodel::io
