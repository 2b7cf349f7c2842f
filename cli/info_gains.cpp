#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "cli/summary.hpp"
#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/gains/h5parm.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/selection/time_range.hpp"

namespace skymodel::cli {
namespace {

double flagged_share(const io::H5parmReader& file, const io::SolutionSet& set,
                     const io::SolutionTable& table) {
  const auto [times, frequencies, antennas, directions, polarisations] = table.axes.shape();
  const std::size_t at_one_time = frequencies * antennas * directions * polarisations;
  const std::size_t step = divide_up(1 << 20, at_one_time);
  std::size_t flagged = 0;
  for (std::size_t first = 0; first < times; first += step) {
    const io::SolutionValues read = file.read(set, table, {first, std::min(step, times - first)});
    for (std::size_t index = 0; index < read.values.size(); ++index)
      flagged += read.is_flagged(index) ? 1 : 0;
  }
  return static_cast<double>(flagged) / static_cast<double>(times * at_one_time);
}

void describe_solution_axes(const io::SolutionAxes& axes, const std::string& key, Report& report) {
  report.set(key + "times", axes.times.size());
  if (!axes.times.empty()) {
    const auto text_of = [](double seconds) {
      const double time = seconds / io::seconds_in_a_day;
      return io::is_plausible_time(time) ? io::iso_time(time) : fmt::format("{:g} s", seconds);
    };
    const auto [first, last] = std::ranges::minmax(axes.times);
    report.set(key + "time_start", text_of(first));
    report.set(key + "time_end", text_of(last));
    report.line("  times", "{}, from {} to {}", axes.times.size(), text_of(first), text_of(last));
  }
  report.set(key + "frequencies", axes.frequencies.size());
  if (!axes.frequencies.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(axes.frequencies);
    report.set(key + "frequency_min", lowest);
    report.set(key + "frequency_max", highest);
    report.line("  channels", "{}, from {:.7g} to {:.7g} MHz", axes.frequencies.size(),
                lowest / 1e6, highest / 1e6);
  }
  const auto list = [&](const std::string& name, std::string_view label,
                        const std::vector<std::string>& names) {
    constexpr std::size_t most_shown = 6;
    report.set(key + name, names);
    if (names.empty()) return;
    report.line(label, "{}: {}{}", names.size(),
                fmt::join(std::span(names).first(std::min(names.size(), most_shown)), " "),
                names.size() > most_shown ? " ..." : "");
  };
  list("antennas", "  antennas", axes.antennas);
  list("directions", "  directions", axes.directions);
  list("polarisations", "  elements", axes.polarisations);
}

}  // namespace

Report describe_gains(const std::filesystem::path& path) {
  const io::H5parmReader file(path);
  Report report;
  report.set("kind", "gains");
  report.set("format", "H5parm");
  report.line("format", "H5parm");
  for (std::size_t number = 0; number < file.sets().size(); ++number) {
    const io::SolutionSet& set = file.sets()[number];
    const std::string of_set = fmt::format("solution_sets/{}/", number);
    report.set(of_set + "name", set.name);
    report.set(of_set + "from_peel", set.peeled.has_value());
    report.line("set", "{}{}", set.name, set.peeled ? ", from peel" : "");
    for (std::size_t index = 0; index < set.tables.size(); ++index) {
      const io::SolutionTable& table = set.tables[index];
      const std::string key = fmt::format("{}tables/{}/", of_set, index);
      report.set(key + "name", table.name);
      report.set(key + "type", table.type);
      report.set_if_any(key + "fault", table.fault);
      if (!table.fault.empty()) {
        report.line("table", "{}, which cannot be read: {}", table.name, table.fault);
        continue;
      }
      const double flagged = flagged_share(file, set, table);
      report.set(key + "flagged", flagged);
      report.line("table", "{}: {}, {:.3g}% flagged", table.name, table.type, 100 * flagged);
      describe_solution_axes(table.axes, key, report);
    }
    report.set(of_set + "sources", std::vector<std::string>());
    for (std::size_t index = 0; index < set.sources.size(); ++index) {
      constexpr std::size_t most_shown = 100;
      const auto& [name, direction] = set.sources[index];
      const std::string key = fmt::format("{}sources/{}/", of_set, index);
      report.set(key + "name", name);
      report.set(key + "ra", direction.ra / degree);
      report.set(key + "dec", direction.dec / degree);
      if (index < most_shown && std::isfinite(direction.ra) && std::abs(direction.dec) <= pi / 2)
        report.line("direction", "{}  {}", quote(name), to_string(direction));
    }
  }
  return report;
}

}  // namespace skymodel::cli
