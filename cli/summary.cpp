#include "cli/summary.hpp"

#include <fmt/format.h>

#include "commands/drawing/ticks.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/options.hpp"
#include "io/sky/output_formats.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::cli {
namespace {

std::string figure(const std::optional<double>& value) {
  return value ? fmt::format("{:.5g}", *value) : "undefined";
}

void report_components(const io::Summary& summary, const Arguments& arguments, Report& report) {
  report.set_if_any("output", summary.output.string());
  report.set("components", summary.components);
  report.set("flux", summary.flux);
  if (!arguments.options.model_column.empty()) {
    report.line("model", "{}", summary.models.front().name);
  } else {
    report.line("model", "{}, {:.6g} Jy", counted(summary.components, "component"), summary.flux);
  }
  report.left_out(summary.components_left_out, summary.flux_left_out);
  report.set("models", std::vector<std::string>());
  report.set("conversions", summary.conversions);
  for (const std::string& text : summary.conversions) report.line("frame", "{}", text);
  for (std::size_t index = 0; index < summary.models.size(); ++index) {
    report.set(fmt::format("models/{}/name", index), summary.models[index].name);
    report.set(fmt::format("models/{}/fingerprint", index), summary.models[index].fingerprint);
  }
}

void report_beam(const io::Summary& summary, Report& report) {
  report.set_if_any("beam", summary.beam);
  report.set("flux_beyond_beam", summary.flux_beyond_beam);
  if (summary.beam.empty()) return;
  report.line("beam", "{}{}", summary.beam,
              summary.flux_beyond_beam == 0
                  ? ""
                  : fmt::format("; {:.6g} Jy lies beyond its edge", summary.flux_beyond_beam));
}

void report_data(const io::Summary& summary, Report& report) {
  const std::string convention(io::to_string(summary.pol_convention));
  report.set("components_below_horizon", summary.components_below_horizon);
  report.set("rows", summary.rows);
  report.set_if_any("data_column", summary.data_column);
  report.set_if_any("output_column", summary.output_column);
  report.set("pol_convention", convention);
  if (summary.components_below_horizon > 0) {
    report.line("horizon", "{} left out while below it",
                counted(summary.components_below_horizon, "component"));
  }
  report.line("data", "{} rows{}, pol convention {}", summary.rows,
              summary.data_column.empty() ? "" : " of " + summary.data_column, convention);
}

void report_work(const io::Summary& summary, const Options& options, Report& report) {
  // A whole number, for programs that read it as one.
  report.set("terms", summary.terms < 0x1p63
                          ? Report::Value(static_cast<std::uint64_t>(summary.terms))
                          : Report::Value(summary.terms));
  report.set("device", summary.device);
  report.set("method", std::string(to_string(summary.method)));
  report.set("time_smearing", options.time_smearing);
  report.set("bandwidth_smearing", options.bandwidth_smearing);
  report.set("seconds_total", summary.seconds_total);
  report.set("seconds_compute", summary.seconds_compute);

  std::vector<std::string_view> smearing;
  if (options.time_smearing) smearing.emplace_back("time");
  if (options.bandwidth_smearing) smearing.emplace_back("bandwidth");
  if (!smearing.empty()) report.line("smearing", "{}", fmt::join(smearing, " and "));
  report.line("method", "{} on {}", to_string(summary.method), summary.device);
}

void report_plan(const io::Summary& summary, Report& report) {
  report.set("plan", summary.plan);
  report.set("seconds_estimated", summary.seconds_estimated);
  for (const std::string& step : summary.plan) report.line("plan", "{}", step);
  report.line("estimate", "{} for {:.3g} terms, without reading and writing",
              duration_text(summary.seconds_estimated), summary.terms);
}

/// `key` is empty, or that of a file in a list, which gets no lines.
void report_peel(const io::PeelSummary& peel, const std::string& key, Report& report) {
  report.set(key + "peel/solve", peel.solve);
  report.set(key + "peel/cells", peel.cells);
  report.set(key + "peel/cells_converged", peel.cells_converged);
  report.set(key + "peel/directions", std::vector<std::string>());
  if (key.empty()) {
    report.line("solved", "{} gains; {} of {} converged", peel.solve, peel.cells_converged,
                counted(peel.cells, "cell"));
  }
  for (std::size_t index = 0; index < peel.directions.size(); ++index) {
    const io::PeeledDirection& it = peel.directions[index];
    const std::string own = fmt::format("{}peel/directions/{}/", key, index);
    report.set(own + "name", it.name);
    report.set(own + "components", it.components);
    report.set(own + "flux", it.flux);
    report.set(own + "flux_found", it.flux_found);
    report.set(own + "subtracted", it.subtracted);
    if (!key.empty()) continue;
    report.line("direction", "{}: {} found, {:.5g} Jy in the model; {}", it.name,
                it.flux_found ? figure(it.flux_found) + " Jy" : "no flux", it.flux,
                it.subtracted ? "subtracted" : "left in the data");
  }
}

void report_fit(const io::Summary& summary, const Arguments& arguments, Report& report) {
  report.set("rms_before", summary.rms_before);
  report.set("rms_after", summary.rms_after);
  report.set("model_scale", summary.model_scale);
  report.set("chi_squared", summary.chi_squared);
  if (arguments.options.verify_rows > 0) {
    report.set("verify_error", summary.verify_error);
    report.set("verify_samples", summary.verify_samples);
  }

  if (summary.peel) report_peel(*summary.peel, "", report);
  const std::string before = figure(summary.rms_before);
  const std::string after = figure(summary.rms_after);
  if (arguments.command == Command::simulate) {
    report.line("rms", "{} Jy, of which noise {}", after, before);
  } else {
    report.line("rms", "{} before, {} after", before, after);
  }
  if (arguments.command == Command::divide && !summary.output.empty()) {
    report.line("weights", "{}",
                summary.data_column.empty()
                    ? "scaled by |model|^2; samples with no model are flagged"
                    : "left as they were, as are the flags");
  }
  if (arguments.command == Command::subtract || arguments.command == Command::divide) {
    report.line("model scale", "{}", figure(summary.model_scale));
  }
  if (summary.verify_error) {
    report.line("verified", "error {:.2g} against the reference, in {} (rows x channels)",
                *summary.verify_error, counted(summary.verify_samples, "sample"));
  }
}

void report_skipped(const io::Summary& summary, Report& report) {
  report.line("skipped", "{} has this result already", output_text(summary));
}

void report_pixels(const commands::ImageSummary& summary, std::string_view remark,
                   std::string_view peak_unit, Report& report) {
  const commands::Framing& framing = summary.framing;
  report.set("size", framing.size);
  report.set("scale_degrees", framing.scale / degree);
  report.set("peak", summary.peak);
  const auto angle = [unit = commands::unit_for_angle(10 * framing.scale)](double radians) {
    return fmt::format("{:.5g} {}", std::round(radians / unit.size * 1e9) / 1e9 + 0, unit.name);
  };
  report.line("image", "{0} x {0} pixels of {1}{2}", framing.size, angle(framing.scale), remark);
  report.line("peak", "{:.5g}{}, at {} east and {} north", summary.peak, peak_unit,
              angle(std::asin(summary.peak_position.l)), angle(std::asin(summary.peak_position.m)));
}

void report_written(const auto& summary, const Arguments& arguments, Report& report) {
  report.set("output", arguments.options.output.string());
  report.set("seconds_total", summary.seconds_total);
  report.warnings(summary.warnings, summary.warning_codes);
  report.line("time", "{}", duration_text(summary.seconds_total));
  report.line("written", "{}", arguments.options.output.string());
}

}  // namespace

Report report_operation(const io::Summary& summary, const Arguments& arguments) {
  Report report;
  report_components(summary, arguments, report);
  report_beam(summary, report);
  if (!arguments.options.model_scale.empty()) report.set("scale_applied", summary.scale_applied);
  if (summary.scale_applied) report.line("scaled", "by {}", *summary.scale_applied);
  report_data(summary, report);
  report_work(summary, arguments.options.compute, report);
  report.warnings(summary.warnings, summary.warning_codes);
  if (arguments.options.explain) {
    report_plan(summary, report);
  } else {
    report.line("time", "{}, with {} computing {:.3g} terms", duration_text(summary.seconds_total),
                duration_text(summary.seconds_compute), summary.terms);
    report_fit(summary, arguments, report);
    if (!summary.output.empty()) report.line("written", "{}", output_text(summary));
    if (const std::string gains = arguments.options.save_gains; !gains.empty()) {
      report.set("saved_gains", gains);
      report.line("written", "{}, with the gains", gains);
    }
  }
  if (arguments.options.skip_done) report.set("skipped", summary.skipped);
  if (summary.skipped) {
    report.clear_text();
    if (!summary.output.empty()) report_skipped(summary, report);
  }
  return report;
}

Report report_list(const io::Paths& inputs, const io::ListSummary& list,
                   const Arguments& arguments) {
  Report report = report_operation(list.total, arguments);
  for (std::size_t index = 0; index < list.files.size(); ++index) {
    const io::Summary& file = list.files[index];
    const std::string key = fmt::format("files/{}/", index);
    report.set(key + "input", inputs[index].string());
    report.set(key + "output", file.output.string());
    report.set_if_any(key + "data_column", file.data_column);
    report.set_if_any(key + "output_column", file.output_column);
    report.set(key + "rows", file.rows);
    report.set(key + "components", file.components);
    report.set(key + "method", std::string(to_string(file.method)));
    report.set(key + "pol_convention", std::string(io::to_string(file.pol_convention)));
    if (arguments.options.skip_done) report.set(key + "skipped", file.skipped);
    if (file.skipped) report_skipped(file, report);
    if (arguments.options.explain) {
      report.set(key + "plan", file.plan);
      for (const std::string& step : file.plan) {
        report.line("plan", "{}: {}", inputs[index].string(), step);
      }
      continue;
    }
    report.set(key + "rms_before", file.rms_before);
    report.set(key + "rms_after", file.rms_after);
    report.set(key + "model_scale", file.model_scale);
    report.set(key + "chi_squared", file.chi_squared);
    if (file.scale_applied) report.set(key + "scale_applied", file.scale_applied);
    if (file.peel) report_peel(*file.peel, key, report);
    if (file.skipped) continue;
    report.line("written", "{}: rms {} before, {} after", output_text(file),
                figure(file.rms_before), figure(file.rms_after));
  }
  return report;
}

std::string output_text(const io::Summary& summary) {
  return summary.output.string() +
         (summary.output_column.empty() ? "" : ", column " + summary.output_column);
}

Report report_image(const commands::ImageSummary& summary, const Arguments& arguments) {
  Report report;
  report.set_if_any("data_column", summary.data_column);
  report.set("rows", summary.rows);
  report.set("rms", summary.rms);
  report.set("device", summary.device);
  report.line("data", "{} rows{}", summary.rows,
              summary.data_column.empty() ? "" : " of " + summary.data_column);
  const std::string unit = fmt::format(" {}/beam", summary.unit);
  report_pixels(summary,
                fmt::format(", on {}{}", summary.device, summary.in_slabs ? ", in slabs" : ""),
                unit, report);
  report.line("rms", "{:.5g}{}", summary.rms, unit);
  const auto set_angle = [&](const char* key, double commands::SynthesisedBeam::*angle) {
    report.set(key, summary.beam ? Report::Value(*summary.beam.*angle / degree) : Report::Value());
  };
  set_angle("beam_major_degrees", &commands::SynthesisedBeam::major);
  set_angle("beam_minor_degrees", &commands::SynthesisedBeam::minor);
  set_angle("beam_angle_degrees", &commands::SynthesisedBeam::position_angle);
  if (summary.beam) report.line("beam", "{}", to_string(*summary.beam));
  report_written(summary, arguments, report);
  return report;
}

Report report_beam_image(const commands::BeamImageSummary& summary, const Arguments& arguments) {
  Report report;
  report.set("beam", summary.beam);
  report.set("frequency", summary.frequency);
  report.set("time", io::iso_time(summary.time));
  report.line("beam", "{}, at {:.7g} MHz and {} UTC", summary.beam, summary.frequency / 1e6,
              io::iso_time(summary.time));
  report_pixels(summary.image, "", "", report);
  report_written(summary.image, arguments, report);
  return report;
}

Report report_air(const commands::AirSummary& summary, const Arguments& arguments) {
  const commands::Weather& weather = arguments.air.weather;
  Report report;
  report.set("antennas", summary.antennas);
  report.set("directions", summary.directions);
  report.set("times", summary.times);
  report.set("steps", summary.steps);
  report.set("device", summary.device);
  report.set("delay_rms", summary.delay_rms);
  report.line("air", "{} x {} x {} cells of {:g} m, for {} of {:.3g} s, on {}",
              weather.grid.columns, weather.grid.rows, weather.grid.layers, weather.cell,
              counted(summary.steps, "step"), air::time_step(weather.cell), summary.device);
  report.line("delays", "{}, {} and {}", counted(summary.antennas, "antenna"),
              counted(summary.directions, "direction"), counted(summary.times, "time"));
  report.line("rms", "{:.3g} ps between antennas, which is {:.3g} mm of path",
              summary.delay_rms * 1e12, summary.delay_rms * speed_of_light * 1e3);
  report_written(summary, arguments, report);
  if (!arguments.air.screen.empty()) report.line("screen", "{}", arguments.air.screen.string());
  return report;
}

Report report_conversion(const io::Summary& summary, const Arguments& arguments) {
  const std::string format = io::target_format(arguments.conversion, summary.output);
  Report report;
  report_components(summary, arguments, report);
  report_beam(summary, report);
  report.set("format", format);
  report.set("seconds_total", summary.seconds_total);
  report.warnings(summary.warnings, summary.warning_codes);
  report.line("written", "{}, as {}", summary.output.string(), io::output_format(format, {}).noun);
  return report;
}

}  // namespace skymodel::cli
