#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "cli/summary.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "pipeline/history/history.hpp"
#include "pipeline/selection/time_range.hpp"

namespace skymodel::cli {
namespace {

/// Some channels, and every correlation that one of them has.
struct Channels {
  void add(const io::SpectralSetup& setup, double frequency, bool counts = true) {
    for (const Correlation label : setup.labels) {
      const std::string_view name = to_string(label);
      if (std::ranges::count(correlations, name) == 0) correlations.emplace_back(name);
    }
    count += counts ? 1 : 0;
    lowest = std::min(lowest, frequency);
    highest = std::max(highest, frequency);
  }

  void describe(const std::string& key, Report& report) const {
    report.set(key + "channels", count);
    report.set(key + "frequency_min", lowest);
    report.set(key + "frequency_max", highest);
    report.set(key + "correlations", correlations);
  }

  std::string span() const {
    return fmt::format("{:.7g} to {:.7g} MHz", lowest / 1e6, highest / 1e6);
  }

  std::size_t count = 0;
  double lowest = INFINITY;
  double highest = 0;
  std::vector<std::string> correlations;
};

/// A window may be in several setups, with other correlations or at other frequencies. Its channels
/// count in the first.
void describe_windows(const io::Description& file, Report& report) {
  Channels all;
  std::map<int, Channels> windows;
  std::map<std::tuple<int, double, double>, Channels> tunings;
  for (const io::SpectralSetup& setup : file.setups) {
    std::map<int, std::vector<double>> own;
    for (std::size_t channel = 0; const double frequency : setup.frequencies) {
      setup.windows.empty() ? all.add(setup, frequency)
                            : own[setup.windows[channel++]].push_back(frequency);
    }
    for (const auto& [id, frequencies] : own) {
      Channels& window = windows[id];
      Channels& tuning = tunings[{id, frequencies.front(), frequencies.back()}];
      const bool is_new_window = window.count == 0;
      const bool is_new_tuning = tuning.count == 0;
      for (const double frequency : frequencies) {
        all.add(setup, frequency, is_new_window);
        window.add(setup, frequency, is_new_window);
        tuning.add(setup, frequency, is_new_tuning);
      }
    }
  }
  report.set("windows", file.windows);
  report.set("spectral_windows", std::vector<std::string>());
  all.describe("", report);
  report.line("channels", "{} in {}, {}", all.count, counted(file.windows, "window"), all.span());
  report.line("products", "{}", fmt::join(all.correlations, " "));
  for (std::size_t index = 0; const auto& [id, window] : windows) {
    const std::string key = fmt::format("spectral_windows/{}/", index++);
    report.set(key + "id", id);
    window.describe(key, report);
  }
  for (const auto& [key, tuning] : tunings) {
    report.line("window", "{}  {}, {}  {}", std::get<0>(key), counted(tuning.count, "channel"),
                tuning.span(), fmt::join(tuning.correlations, " "));
  }
}

void describe_rows(io::VisibilityFile& file, Report& report) {
  double first = INFINITY;
  double last = -first;
  std::size_t autocorrelations = 0;
  file.survey([&](const io::RowLabel& row) {
    autocorrelations += row.autocorrelation ? 1 : 0;
    if (!io::is_plausible_time(row.time)) return;
    first = std::min(first, row.time);
    last = std::max(last, row.time);
  });
  const std::size_t rows = file.description().rows;
  report.set("rows", rows);
  report.set("autocorrelations", autocorrelations);
  report.line("rows", "{}, with {}", rows, counted(autocorrelations, "autocorrelation"));

  const bool timed = first <= last;
  report.set_if_any("time_start", timed ? io::iso_time(first) : "");
  report.set_if_any("time_end", timed ? io::iso_time(last) : "");
  if (timed) report.line("times", "{} to {} UTC", io::iso_time(first), io::iso_time(last));
}

void describe_fields(const io::Description& file, Report& report) {
  // In the order of Phasing.
  constexpr std::array phasings = {"sidereal", "moving", "drift_scan", "unprojected", "near_field"};
  std::size_t index = 0;
  for (const io::Field& field : file.fields) {
    std::string where =
        field.centre ? to_string(*field.centre) : std::string(to_string(field.phasing));
    if (!field.centre && !field.frame.empty()) where += fmt::format(" ({})", field.frame);
    report.line("field", "{}  {}  {}", to_string(field), where, counted(field.rows, "row"));
    const std::string key = fmt::format("fields/{}/", index++);
    report.set(key + "id", field.id);
    report.set(key + "name", field.name);
    report.set(key + "rows", field.rows);
    report.set(key + "phasing", phasings.at(static_cast<std::size_t>(field.phasing)));
    report.set(key + "frame", field.frame);
    report.set(key + "ra", field.centre ? field.centre->ra / degree : Report::Value());
    report.set(key + "dec", field.centre ? field.centre->dec / degree : Report::Value());
  }
}

void describe_contents(const io::Description& file, Report& report) {
  const std::string units = file.units.empty() ? "uncalib" : file.units;
  const std::string convention(file.convention ? io::to_string(*file.convention) : "");
  report.set("units", units);
  report.set_if_any("pol_convention", convention);
  report.line("units", "{}, pol convention {}", units, file.convention ? convention : "not stated");

  report.set("columns", file.columns);
  report.set_if_any("data_column", file.column);
  if (!file.column.empty()) {
    report.line("columns", "{}; {} is read", fmt::join(file.columns, " "), file.column);
  }
  const auto records = io::records_in(file.history);
  report.set("history", std::vector<std::string>(records.begin(), records.end()));
  for (const std::string_view record : records) report.line("history", "{}", record);
}

}  // namespace

Report describe_visibilities(io::VisibilityFile& file) {
  const io::Description& description = file.description();
  Report report;
  report.set("kind", "visibilities");
  report.set("format", description.format);
  report.set("telescope", description.telescope);
  report.line("format", "{} visibilities, {}", description.format, description.sample_type);
  report.line("telescope", "{}", description.telescope);
  describe_rows(file, report);
  describe_windows(description, report);
  describe_fields(description, report);
  describe_contents(description, report);
  return report;
}

}  // namespace skymodel::cli
