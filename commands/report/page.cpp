#include "commands/report/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "commands/drawing/markup.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::commands {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.45 system-ui, sans-serif; color: #222; background: white; max-width: 1400px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em }
h2 { font-size: 1.15em; margin-top: 1.6em }
pre { background: #f4f4f4; padding: 0.8em 1em; white-space: pre-wrap }
.warnings { background: #fff3d6; border-left: 4px solid #e69f00; padding: 0.8em 1em 0.8em 2em }
.pairs { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 480px), 1fr)); gap: 1em }
figure { margin: 0 }
figcaption { font-weight: 600; text-align: center }
svg { width: 100%; height: auto }
circle { fill: #d55e00; fill-opacity: 0.08; stroke: #d55e00; stroke-width: 0.8 }
circle.negative { fill: #0072b2; stroke: #0072b2 }
</style>
)";

std::string figure_of(const SkyPicture& picture, const std::string& png, std::string_view caption,
                      std::string_view overlay = {}) {
  return fmt::format(
      "<figure><figcaption>{0}</figcaption>\n<svg viewBox='0 0 {1} {2}' role='img' "
      "aria-label='{0}'><image width='{1}' height='{2}' href='{3}'/>\n{4}</svg></figure>\n",
      caption, picture.size().real(), picture.size().imag(), png_url(png), overlay);
}

std::string circle_at(Point point, double flux, double brightest, const std::string& title) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}'{}><title>{}</title></circle>\n",
                     point.real(), point.imag(),
                     std::fmax(1.5, 15 * std::sqrt(std::abs(flux) / brightest)),
                     flux < 0 ? " class='negative'" : "", escaped(title));
}

/// The brightest come first, so that the faintest lie on top.
std::string circles_for(std::span<const Marker> marks, const SkyPicture& picture) {
  const double brightest = std::abs(marks.front().flux);
  std::string svg;
  for (const Marker& mark : marks) {
    if (const std::optional<Point> point = picture.point_of(mark.l, mark.m)) {
      svg += circle_at(
          *point, mark.flux, brightest,
          fmt::format("{}{}{:.4g} Jy", mark.name, mark.name.empty() ? "" : ": ", mark.flux));
    }
  }
  svg += "<g class='key' font-size='14'>";
  Point place(picture.size().real() - 110, 80);
  std::vector<double> fluxes = {brightest, brightest / 10, brightest / 100};
  if (std::ranges::any_of(marks, [](const Marker& it) { return it.flux < 0; }))
    fluxes.push_back(-brightest / 10);
  for (const double flux : fluxes) {
    svg += circle_at(place, flux, brightest, "") +
           fmt::format("<text x='{}' y='{}'>{:.2g} Jy</text>\n", place.real() + 22,
                       place.imag() + 5, flux);
    place += Point(0, 34);
  }
  return svg + "</g>";
}

std::string figures_of(const SkyPicture& before, const SkyPicture& after,
                       std::span<const Marker> marks) {
  const ColourScale sky = ColourScale::for_sky(before.values());
  std::string html = figure_of(before, before.to_png(sky), "Before") +
                     figure_of(after, after.to_png(sky), "After, on the same colour scale");
  if (!marks.empty()) {
    html += figure_of(before, before.axes_to_png(), "Components of the model, with area by flux",
                      circles_for(marks, before));
  }
  return html + figure_of(after, after.to_png(ColourScale::about_zero(after.values())),
                          "After, on its own colour scale");
}

std::string list_of(const std::vector<std::string>& sentences, std::string_view kind) {
  std::string html;
  for (const std::string& sentence : sentences)
    html += fmt::format("<li>{}</li>\n", escaped(sentence));
  return html.empty() ? "" : fmt::format("<ul class='{}'>\n{}</ul>\n", kind, html);
}

std::string note_on_what_is_left(const io::Summary& summary) {
  if (summary.components_left_out == 0) return {};
  return fmt::format(
      "<p>This run did not subtract {} of the model's components. Any of their flux that is in the "
      "data remains in the residual, and counts as misfit in every plot.</p>\n",
      summary.components_left_out);
}

std::string warnings_in(const io::Summary& summary) {
  std::vector<std::string> shown;
  for (const Warning& it : io::warnings_from(summary.warning_codes, summary.warnings))
    shown.push_back(it.shown());
  return "<h2>Warnings</h2>\n" + (shown.empty() ? "<p>None.</p>\n" : list_of(shown, "warnings"));
}

std::string section_of(std::string_view title, const std::vector<std::string>& notes,
                       std::string_view figures) {
  return fmt::format("<h2>{}</h2>\n{}<div class='pairs'>\n{}</div>\n", title,
                     list_of(notes, "notes"), figures);
}

}  // namespace

std::string page_of(const RunDetails& details, const ReportData& report_data) {
  std::string html(page_start);
  html +=
      fmt::format("<title>{0}</title>\n<h1>{0}</h1>\n<pre>{1}</pre>\n<pre>{2}</pre>\n",
                  escaped(details.title), escaped(details.command), escaped(details.summary_text));
  html += note_on_what_is_left(details.summary) + warnings_in(details.summary);
  const std::vector<SkyPicture>& images = report_data.images;
  html += section_of("Dirty images", report_data.notes,
                     images.empty() ? "" : figures_of(images[0], images[1], report_data.marks));
  for (const Section& section : report_data.sections) {
    std::string figures;
    std::vector<std::string> notes = section.notes;
    for (const Plot& plot : section.plots) {
      if (is_blank(plot)) {
        notes.push_back(
            fmt::format("“{}” is left out, since all its values are flagged or zero.", plot.title));
      } else {
        figures += "<figure>" + to_svg(plot) + "</figure>\n";
      }
    }
    html += section_of(section.title, notes, figures);
  }
  return html + "<p>Made by skymodel " SKYMODEL_VERSION ".</p>\n</html>\n";
}

}  // namespace skymodel::commands
