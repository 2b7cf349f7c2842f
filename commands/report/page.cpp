#include "commands/report/page.hpp"

#include <fmt/core.h>

#include "commands/drawing/markup.hpp"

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
circle { fill: transparent; stroke: #ff5a36; stroke-width: 1.2 }
</style>
)";

std::string figure_of(const SkyPicture& picture, SkyPicture::Range colours,
                      std::string_view caption, std::span<const Marker> marks) {
  std::string html = fmt::format(
      "<figure><figcaption>{0}</figcaption>\n<svg viewBox='0 0 {1} {2}' role='img' "
      "aria-label='{0}'>"
      "<image width='{1}' height='{2}' href='{3}'/>\n",
      caption, picture.size().real(), picture.size().imag(), png_url(picture.to_png(colours)));
  for (const Marker& mark : marks) {
    const std::optional<Point> point = picture.point_of(mark.l, mark.m);
    if (!point) continue;
    html += fmt::format(
        "<circle cx='{:.1f}' cy='{:.1f}' r='{}'><title>{}{}{:.4g} Jy</title></circle>\n",
        point->real(), point->imag(), marks.size() > 50 ? 3 : 9, escaped(mark.name),
        mark.name.empty() ? "" : ": ", mark.flux);
  }
  return html + "</svg></figure>\n";
}

std::string figures_of(const SkyPicture& before, const SkyPicture& after,
                       std::span<const Marker> marks) {
  const SkyPicture::Range both = {std::min(before.range().low, after.range().low),
                                  std::max(before.range().high, after.range().high)};
  return figure_of(before, both, "Before", marks) +
         figure_of(after, both, "After, on the same colour scale", marks) +
         figure_of(after, after.range(), "After, on its own colour scale", marks);
}

std::string list_of(const std::vector<std::string>& sentences, std::string_view kind) {
  std::string html;
  for (const std::string& sentence : sentences)
    html += fmt::format("<li>{}</li>\n", escaped(sentence));
  return html.empty() ? "" : fmt::format("<ul class='{}'>\n{}</ul>\n", kind, html);
}

}  // namespace

std::string page_of(const RunDetails& details, const ReportData& report_data) {
  std::string html(page_start);
  html += fmt::format("<title>{0}</title>\n<h1>{0}</h1>\n<pre>{1}</pre>\n<pre>{2}</pre>\n",
                      escaped(details.title), escaped(details.command), escaped(details.summary));
  html += "<h2>Warnings</h2>\n" +
          (details.warnings.empty() ? "<p>None.</p>\n" : list_of(details.warnings, "warnings"));
  html += "<h2>Stokes I, naturally weighted</h2>\n" + list_of(report_data.notes, "notes") +
          "<div class='pairs'>\n";
  if (!report_data.images.empty())
    html += figures_of(report_data.images.front(), report_data.images.back(), report_data.marks);
  html += "</div>\n<div class='pairs'>\n";
  for (const Plot& plot : report_data.plots) html += "<figure>" + to_svg(plot) + "</figure>\n";
  if (!report_data.gains.plots.empty()) {
    html += "</div>\n<h2>Gains</h2>\n" + list_of(report_data.gains.notes, "notes") +
            "<div class='pairs'>\n";
  }
  for (const Plot& plot : report_data.gains.plots)
    html += "<figure>" + to_svg(plot) + "</figure>\n";
  return html + "</div>\n<p>Made by skymodel " SKYMODEL_VERSION ".</p>\n</html>\n";
}

}  // namespace skymodel::commands
