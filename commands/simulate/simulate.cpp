#include "commands/simulate/simulate.hpp"

#include <algorithm>
#include <random>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/validate.hpp"
#include "engine/options.hpp"
#include "io/gains/gains.hpp"
#include "io/sky/selection/selection.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/create.hpp"
#include "io/visibilities/uvh5/create.hpp"
#include "io/visibilities/uvh5/header.hpp"
#include "pipeline/destination.hpp"
#include "pipeline/files.hpp"
#include "pipeline/gpu/fallback.hpp"

namespace skymodel::io {
namespace {

class NoiseSource : public BlockSource {
 public:
  NoiseSource(const Schedule& schedule, const Simulation& simulation, const FileOptions& options)
      : schedule_(schedule),
        as_uvh5_(simulation.format == SimulationFormat::uvh5),
        sigma_(simulation.noise),
        random_(simulation.seed) {
    const Observation& observation = schedule.observation;
    SpectralSetup setup = {.frequencies = observation.frequencies,
                           .labels = observation.correlations};
    for (const Correlation label : setup.labels) {
      setup.correlations.push_back(as_uvh5_ ? uvh5::meaning_of(label, false) : label);
    }
    channels_ = setup.frequencies.size();
    setup.widths.assign(channels_, schedule.channel_width);
    setup.windows.assign(channels_, 0);
    width_ = channels_ * setup.labels.size();
    block_rows_ = rows_within(
        options.memory, width_ * bytes_per_sample(sizeof(std::complex<float>)) + bytes_per_row);
    description_ = {.path = options.output,
                    .format = as_uvh5_ ? "uvh5" : "Measurement Set",
                    .convention = observation.pol_convention,
                    .rows = schedule.rows(),
                    .fields = {{.name = "field",
                                .centre = observation.phase_centre,
                                .rows = schedule.rows(),
                                .cells = schedule.rows() * channels_}},
                    .setups = {setup}};
    const Array& array = schedule.array;
    description_.warnings = array.warnings;
    for (const LocalAntenna& antenna : array.antennas) {
      Vector3 position = itrf_from_local(array.site, antenna.position);
      std::ranges::transform(position, itrf_position(array.site), position.begin(), std::plus());
      description_.antennas.push_back(
          {antenna.name, position, schedule.alt_az ? Mount::alt_az : Mount::equatorial});
    }
    description_.telescope = array.name;
    // A Measurement Set has no place for it.
    if (as_uvh5_) description_.site = {.position = array.site, .fault = {}};
    if (std::ranges::any_of(schedule.integrations,
                            [](const Integration& it) { return it.axes[2][2] < 0; })) {
      description_.warnings.push_back(
          warning("horizon", "the phase centre is below the horizon for some of the time"));
    }
  }

  const Description& description() const override { return description_; }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    survey_part({0, schedule_.rows()}, visit);
  }

  void survey_part(IndexRange rows, const std::function<void(const RowLabel&)>& visit) override {
    for (std::size_t row = rows.first; row < rows.end(); ++row) visit(label_of(row));
  }

  bool read(Block& block) override {
    const std::size_t rows =
        std::min(std::max<std::size_t>(block_rows_, 1), schedule_.rows() - next_);
    block.extent = {.first_row = next_, .rows = rows, .channels = channels_};
    block.clear_labels();
    for (std::size_t row = 0; row < rows; ++row) block.add_label(label_of(next_++));
    block.flags.assign(rows * width_, 0);
    block.weights.assign(rows * width_, 1);
    auto& samples = std::get<0>(block.data);
    samples.assign(rows * width_, 0);
    if (sigma_ > 0) std::ranges::generate(samples, [&] { return draw(); });
    return rows > 0;
  }

 private:
  RowLabel label_of(std::size_t row) const {
    const double date = schedule_.integrations[row / schedule_.baselines()].julian_date;
    auto [first, second] = schedule_.pairs[row % schedule_.baselines()];
    // As the reader of the file will give them.
    if (as_uvh5_) std::swap(first, second);
    return {.time = date - modified_julian_epoch,
            .uvw = schedule_.uvw(row),
            .antenna1 = first,
            .antenna2 = second,
            .interval = schedule_.interval};
  }

  /// Box and Muller's method, since std::normal_distribution differs between libraries.
  std::complex<float> draw() {
    const std::uint64_t bits = random_();
    const double level = (static_cast<double>(bits >> 24) + 0.5) * 0x1p-40;
    const double turns = static_cast<double>(bits & 0xffffff) * 0x1p-24;
    return std::polar(static_cast<float>(sigma_ * std::sqrt(-2 * std::log(level))),
                      static_cast<float>(2 * pi * turns));
  }

  const Schedule& schedule_;
  bool as_uvh5_;
  double sigma_;
  std::mt19937_64 random_;
  Description description_;
  std::size_t channels_ = 0;
  std::size_t width_ = 0;
  std::size_t block_rows_ = 0;
  std::size_t next_ = 0;
};

void require(bool satisfied, std::string_view option, double value, std::string_view range) {
  if (!satisfied) fail(ErrorKind::usage, "{} is {:g}; it must be {}", option, value, range);
}

void validate(const Simulation& plan) {
  constexpr double most_times = 1e6;
  require(plan.channels >= 1 && plan.channels <= limits::channels, "--channels",
          static_cast<double>(plan.channels), fmt::format("from 1 to {}", limits::channels));
  require(plan.frequency > 0 && plan.frequency <= limits::frequency_hz / 2, "--frequency",
          plan.frequency, fmt::format("above 0 and at most {:g} Hz", limits::frequency_hz / 2));
  require(plan.bandwidth > 0 && plan.bandwidth < 2 * plan.frequency, "--bandwidth", plan.bandwidth,
          "above 0 and below twice the frequency");
  require(plan.hours > 0 && plan.hours <= 24, "--hours", plan.hours, "above 0 and at most 24");
  require(plan.interval >= 0.01 && plan.interval <= 86400 &&
              plan.hours * 3600 / plan.interval <= most_times,
          "--interval", plan.interval, "from 0.01 s to a day, and give at most a million times");
  require(plan.noise >= 0 && plan.noise <= limits::flux_jy, "--noise", plan.noise,
          fmt::format("from 0 to {:g} Jy", limits::flux_jy));
}

Array array_named(const std::string& name) {
  if (auto array = built_in_array(name)) return *std::move(array);
  if (!std::filesystem::exists(name)) {
    fail(ErrorKind::input, "the array {} is neither a file nor y27, dishes64 or stations62",
         quote(name));
  }
  return read_array(name);
}

Direction default_centre(const std::vector<ModelFile>& models, const Array& array) {
  for (const ModelFile& model : models) {
    if (const auto origin = first_origin(model.sky)) return *origin;
    if (model.stated_centre && model.stated_centre->frame == Frame::j2000)
      return *model.stated_centre;
  }
  return {pi, array.site.latitude};
}

Schedule schedule_of(const Simulation& plan, const std::vector<ModelFile>& models,
                     PolConvention convention) {
  Array array = array_named(plan.array);
  Direction centre = plan.centre.value_or(default_centre(models, array));
  skymodel::validate(centre);
  centre.ra = within_one_turn(centre.ra);
  if (centre.frame != Frame::j2000) {
    fail(ErrorKind::unsupported,
         "the model is in {}, and simulate needs J2000 positions or offsets",
         skymodel::to_string(centre.frame));
  }

  const auto channels = static_cast<double>(plan.channels);
  const double width = plan.bandwidth / channels;
  Observation observation = {centre, std::vector<double>(plan.channels), plan.correlations,
                             convention};
  for (std::size_t channel = 0; channel < plan.channels; ++channel) {
    observation.frequencies[channel] =
        plan.frequency + (static_cast<double>(channel) - (channels - 1) / 2) * width;
  }
  const auto times = std::max(1L, std::lround(plan.hours * 3600 / plan.interval));
  Schedule schedule = track(std::move(array), std::move(observation), times, plan.interval);
  schedule.channel_width = width;
  return schedule;
}

Summary simulate_once(const Simulation& simulation, const FileOptions& options) {
  const Stopwatch stopwatch;
  validate(simulation);
  skymodel::validate(options.compute);
  require_distinct(options.output, simulation.models);
  require_distinct(options.output, files_of(options.selectors));
  require_distinct(options.output, {gains_path(options.gains)});
  if (!built_in_array(simulation.array)) require_distinct(options.output, {simulation.array});

  std::vector<ModelFile> models =
      read_model_files(simulation.models, options.model, thread_count(options.compute));
  Schedule schedule =
      schedule_of(simulation, models, options.pol_convention.value_or(PolConvention::average));
  schedule.alt_az = !options.beams.empty() || options.feed_rotation;
  NoiseSource source(schedule, simulation, options);
  const std::string first_line = fmt::format("skymodel: simulated with noise {:g} Jy and seed {}",
                                             simulation.noise, simulation.seed);

  const bool as_uvh5 = simulation.format == SimulationFormat::uvh5;
  JobOutput output;
  output.warnings = [&](const Selection&) -> Warnings {
    const auto doubt = misleading_name(options.output, as_uvh5 ? "uvh5" : "Measurement Set");
    if (!doubt) return {};
    return {warning(doubt->code, "{}; give --output-format ms for a Measurement Set, or uvh5",
                    doubt->text)};
  };
  output.start = [&](OutputRequest job) {
    job.history.insert(job.history.begin(), first_line);
    const auto start = as_uvh5 ? uvh5::create : ms::create;
    return start(
        schedule, job.history,
        {.path = options.output, .overwrite = options.force, .command_line = options.command_line});
  };
  Summary summary = run_job(Operation::add, source, std::move(models), options, output).summary;
  summary.output = options.output;
  summary.seconds_total = stopwatch.seconds();
  return summary;
}

}  // namespace

Summary simulate(const Simulation& simulation, const FileOptions& options) {
  const auto once = [&](const FileOptions& own) { return Outcome{simulate_once(simulation, own)}; };
  return with_cpu_fallback(options, once).summary;
}

}  // namespace skymodel::io
