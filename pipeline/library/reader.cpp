#include "skymodel/reader.hpp"

#include <algorithm>
#include <map>

#include "core/base/fail.hpp"
#include "core/methods/blocks.hpp"
#include "io/beams/beams.hpp"
#include "pipeline/checks/requirements.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/files.hpp"
#include "pipeline/selection/row_choice.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::io {
namespace {

Observation observation_of(const Field& field, std::size_t setup, const Selection& selection) {
  const Description& file = selection.description;
  Observation observation = {field.centre, selection.selected(setup, &SpectralSetup::frequencies),
                             file.setups[setup].correlations, selection.convention};
  const std::vector<double> widths = selection.selected(setup, &SpectralSetup::widths);
  if (std::ranges::all_of(widths, [](double it) { return it > 0 && it <= limits::frequency_hz; })) {
    observation.channel_widths = widths;
  }
  // The sky moves past such a centre. Without one, a Predictor takes only offsets, as it should.
  if (is_drifting(field)) {
    observation.phase_centre.reset();
    observation.tracking =
        field.phasing == Phasing::unprojected ? Tracking::unprojected : Tracking::drift_scan;
  }
  observation.antennas = selection.terms.antennas_for(true);
  observation.jones = selection.terms.terms_for(field, {setup});
  if (is_drifting(field) && !observation.jones.empty()) {
    fail(ErrorKind::unsupported,
         "{}: field {} is {}, so the sky moves through its beam, which a Predictor cannot follow; "
         "predict into the file instead",
         file.path.string(), to_string(field), to_string(field.phasing));
  }
  return observation;
}

/// Copies the chosen rows and channels of one of a block's arrays.
template <typename T>
View<T, 3> gathered(const std::vector<T>& from, const Extent& extent, const BlockChannels& channels,
                    std::span<const std::size_t> rows, std::vector<T>& to) {
  const std::size_t correlations = from.size() / (extent.rows * extent.channels);
  to.clear();
  for (const std::size_t row : rows) {
    for (const auto [first, count] : channels.runs) {
      const T* const start = &from[(row * extent.channels + first) * correlations];
      to.insert(to.end(), start, start + count * correlations);
    }
  }
  return {to.data(), {rows.size(), channels.count, correlations}};
}

}  // namespace

class Reader::State {
 public:
  State(const std::filesystem::path& path, const FileOptions& options)
      : open_(std::make_unique<OpenFile>(path, options)) {
    Selection& selection = open_->selection;
    const Description& file = selection.description;
    require_predictable(selection);
    open_->options.gains.clear();  // They cannot be matched to a model that is not known.
    selection.take_terms(open_->options);
    find_observations(selection);
    antennas = file.antennas;
    typical_uvw = io::typical_uvw(selection, true);
    open_->file->keep_channels_together();
    open_->file->share(options.memory);

    WarningLog log(options);
    log.warn(warnings_about(selection, Operation::subtract));
    if (const Beams* const beams = selection.terms.beams())
      log.warn(beams->warnings(selection.fields));
    if (!file.odd_feeds.empty() && !selection.terms.hold_feed_angles()) {
      log.warn(warning("feed-angles",
                       "{}: only an unpolarised model will be right for it, since {}",
                       path.string(), file.odd_feeds));
    }
    log.check();
  }

  const FileBlock* next() try {
    if (failure_) std::rethrow_exception(failure_);
    while (open_ && next_group_ == groups_.size()) read_block();
    if (!open_) return nullptr;
    gather(groups_[next_group_++]);
    return &given_;
  } catch (...) {
    // What followed would be the file without the block that failed.
    failure_ = std::current_exception();
    open_.reset();
    throw;
  }

  std::vector<Observation> observations;
  std::vector<Antenna> antennas;
  std::vector<std::array<double, 3>> typical_uvw;

 private:
  struct OpenFile {
    OpenFile(const std::filesystem::path& path, FileOptions given)
        : options(std::move(given)),
          file(open_visibility_file(path, {.column = options.data_column,
                                           .with_antennas = true,
                                           .wait = options.wait,
                                           .x_feed = options.x_feed})),
          selection(*file, options),
          choice(selection) {}

    FileOptions options;
    std::unique_ptr<VisibilityFile> file;
    Selection selection;
    RowChoice choice;
  };

  void find_observations(const Selection& selection) {
    selection.visit_rows([&](const RowLabel& row, std::size_t) {
      const std::size_t end = row.setup ? *row.setup + 1 : selection.setups.size();
      for (std::size_t setup = row.setup.value_or(0); setup < end; ++setup) {
        if (selection.setups[setup].channels > 0) index_of_.try_emplace({row.field, setup});
      }
    });
    for (auto& [key, index] : index_of_) {
      index = observations.size();
      observations.push_back(
          observation_of(selection.description.fields[key.first], key.second, selection));
    }
  }

  void read_block() {
    if (!open_->file->read(read_)) return open_.reset();
    groups_ = open_->choice.choose(read_, BlockChannels(read_.extent, open_->selection));
    next_group_ = 0;
  }

  void gather(const RowGroup& group) {
    baselines_.clear();
    times_.clear();
    given_.rows.clear();
    for (const std::size_t row : group.rows) {
      const Baseline read = baseline_in(read_, row);
      const double interval = open_->selection.intervals.of(read_.label(row));
      baselines_.push_back(
          {read.u, read.v, read.w, interval, read_.antenna1[row], read_.antenna2[row]});
      times_.push_back(read_.time[row]);
      given_.rows.push_back(read_.row_number(row));
    }
    const BlockChannels channels(read_.extent, open_->selection);
    const auto chosen = [&](const auto& from, auto& to) {
      return gathered(from, read_.extent, channels, group.rows, to);
    };
    VisibilityBlock block = {.first_channel = channels.first,
                             .times = View<const double, 1>(times_.data(), {times_.size()})};
    std::visit(
        [&]<typename Vector>(const Vector& data) {
          if (!std::holds_alternative<Vector>(data_)) data_.emplace<Vector>();
          block.data = chosen(data, std::get<Vector>(data_));
        },
        read_.data);
    const auto flags = chosen(read_.flags, flags_);
    const auto weights = chosen(read_.weights, weights_);
    block.flags.emplace(flags.data, flags.shape);
    block.weights.emplace(weights.data, weights.shape);

    static_cast<VisibilityBlock&>(given_) = with_baselines(block, baselines_);
    given_.observation = index_of_.at({group.key.field, group.key.setup});
    given_.field = open_->selection.description.fields[group.key.field].id;
  }

  std::unique_ptr<OpenFile> open_;  ///< Null after the last block, which frees a set's lock.
  std::exception_ptr failure_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> index_of_;  ///< By field and setup.
  Block read_;
  std::vector<RowGroup> groups_;
  std::size_t next_group_ = 0;

  FileBlock given_;
  std::vector<Baseline> baselines_;
  std::vector<double> times_;
  Samples data_;
  std::vector<std::uint8_t> flags_;
  std::vector<float> weights_;
};

Reader::Reader(const std::filesystem::path& path, const FileOptions& options) try {
  check_options(Operation::subtract, path, Paths(1), options);
  state_ = std::make_unique<State>(path, options);
} catch (const std::filesystem::filesystem_error& error) {
  fail(cause::of_errno(error.code().value()), "{}: {}", error.path1().string(),
       error.code().message());
}

Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

const std::vector<Observation>& Reader::observations() const {
  return state_->observations;
}

const std::vector<Antenna>& Reader::antennas() const {
  return state_->antennas;
}

const std::vector<std::array<double, 3>>& Reader::typical_uvw() const {
  return state_->typical_uvw;
}

const FileBlock* Reader::next() {
  return state_->next();
}

}  // namespace skymodel::io
