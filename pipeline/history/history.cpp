#include "pipeline/history/history.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/hash.hpp"
#include "io/sky/image/components.hpp"
#include "io/text/parse.hpp"
#include "pipeline/model_scale.hpp"
#include "skymodel/error.hpp"

namespace skymodel::io {
namespace {

// In the order of Operation.
constexpr std::array<std::string_view, 4> verbs = {"predicted", "subtracted", "added", "divided"};

/// Of a larger cube, those with the lowest hashes stand for the rest.
constexpr std::size_t most_planes_recorded = 100;
constexpr std::size_t planes_in_a_line = 5;

// Each optional part has a tag, so that later parts leave today's values as they are.
[[gnu::always_inline]] inline Hash hash_of(const Position& position, const Stokes& flux) {
  Hash hash;
  hash.add({position.l, position.m, flux.i, flux.q, flux.u, flux.v});
  if (position.origin) hash.add({1, position.origin->ra, position.origin->dec});
  return hash;
}

void add_band(Hash& hash, double start, double end) {
  if (start != 0 || std::isfinite(end)) hash.add({7, start, end});
}

std::uint64_t hash_of(const Component& component) {
  const auto& [position, flux, spectrum, shape] =
      std::tie(component.position, component.flux, component.spectrum, component.shape);
  Hash hash = hash_of(position, flux);
  if (!spectrum.terms.empty()) {
    hash.add({2, static_cast<double>(spectrum.law), spectrum.reference_frequency});
    for (const double term : spectrum.terms) hash.add(term);
  }
  if (shape.kind != ShapeKind::point) {
    hash.add({3, static_cast<double>(shape.kind), shape.major, shape.minor, shape.position_angle});
    if (shape.absolute) hash.add(4);
    if (shape.projected) hash.add(11);
  }
  if (spectrum.law == SpectralLaw::polynomial && !spectrum.terms.empty() &&
      spectrum.parameter != StokesParameter::i) {
    hash.add({5, static_cast<double>(spectrum.parameter)});
  }
  if (spectrum.rotation_measure != 0) hash.add({6, spectrum.rotation_measure});
  add_band(hash, spectrum.band_start, spectrum.band_end);
  if (shape.kind == ShapeKind::shapelet && shape.terms) {
    for (const auto [n1, n2, value] : *shape.terms) hash.add({8, 1.0 * n1, 1.0 * n2, value});
  }
  if (const auto& list = spectrum.list) {
    hash.add({9, static_cast<double>(list->interpolation)});
    for (const double frequency : list->frequencies) hash.add(frequency);
    for (const auto& [i, q, u, v] : list->fluxes) hash.add({i, q, u, v});
  }
  if (!spectrum.polarised_terms) return hash.value();
  for (const std::vector<double>& terms : *spectrum.polarised_terms) {
    hash.add({10, static_cast<double>(spectrum.law), spectrum.reference_frequency});
    for (const double term : terms) hash.add(term);
  }
  return hash.value();
}

/// The sum of the hashes of the points in one row of an image.
std::uint64_t hash_of_row(const ModelFile& model, const Image& image, std::size_t y) {
  std::uint64_t sum = 0;
  const auto& [i, q, u, v] = image.coefficients;
  if (i.size() != 1 || !q.empty() || !u.empty() || !v.empty()) {
    visit_pixels(model, image, y, y + 1,
                 [&](std::size_t, std::size_t, const Component& it) { sum += hash_of(it); });
    return sum;
  }
  // For the commonest kind, making the points would take longer than hashing them.
  const ImageGeometry& grid = model.grid.value();
  const float* const pixels = i[0]->data() + y * image.width;
  for (std::size_t x = 0; x < image.width; ++x) {
    if (pixels[x] == 0) continue;
    const auto [l, m] = grid.in_plane(static_cast<double>(x), static_cast<double>(y));
    Hash hash = hash_of({l, m, image.corner.origin}, {pixels[x]});
    add_band(hash, image.band_start, image.band_end);
    sum += hash.value();
  }
  return sum;
}

/// Other programs renumber fields but keep their names, so the id only tells namesakes apart.
std::string mark_of(const Field& field, bool with_id) {
  Hash hash;
  for (const unsigned char byte : field.name) hash.add(byte);
  const std::string mark = fmt::format("{:08x}", hash.short_value());
  return with_id ? fmt::format("{}:{}", mark, field.id) : mark;
}

using HistoryWords = std::vector<std::string_view>;

std::optional<std::uint64_t> to_fingerprint(std::string_view word, std::size_t digits = 16) {
  std::uint64_t value = 0;
  const char* const stop = std::from_chars(word.data(), word.data() + word.size(), value, 16).ptr;
  if (word.size() != digits || stop != word.data() + word.size()) return {};
  return value;
}

/// skymodel: VERB model FINGERPRINT field MARK pol CONVENTION
std::optional<HistoryEntry> entry_from(const HistoryWords& words) {
  if (words.size() < 8 || words[2] != "model") return {};
  const auto* const verb = std::ranges::find(verbs, words[1]);
  const auto model = to_fingerprint(words[3]);
  if (verb == verbs.end() || !model) return {};
  return HistoryEntry{static_cast<Operation>(verb - verbs.begin()),
                      {*model, *model},
                      std::string(words[5]),
                      words[7] == "sum" ? PolConvention::sum : PolConvention::average};
}

/// skymodel: with KEY VALUE... One that is not understood leaves the entry as wide as it was.
void qualify(HistoryEntry& entry, const HistoryWords& words) try {
  const std::string_view key = words[2];
  const std::string_view value = words[3];
  if (key == "whole") entry.model.whole = to_fingerprint(value).value_or(entry.model.whole);
  if (key == "times") entry.times = TimeRange(value);
  if (key == "window" && words.size() >= 6) {
    entry.windows.push_back(
        {parse_number(value, key), parse_number(words[4], key), parse_number(words[5], key)});
  }
  if (key == "image") {
    entry.image.option =
        words.size() > 4 ? fmt::format("{} {}", value, words[4]) : std::string(value);
  }
  for (std::size_t index = 3; key == "planes" && index < words.size(); ++index) {
    if (const auto hash = to_fingerprint(words[index], 8)) {
      entry.image.planes.insert(static_cast<std::uint32_t>(*hash));
    }
  }
  if (key.starts_with("--")) entry.model_options.push_back(fmt::format("{} {}", key, value));
  if (const auto fingerprint = to_fingerprint(value); key == "beam" || key == "gains") {
    const auto options = words | std::views::drop(4);
    entry.terms.push_back(
        {std::string(key), fingerprint.value_or(0), fmt::to_string(fmt::join(options, " "))});
  }
  if (key == "setting") entry.settings.emplace_back(value);
  entry.skip_autos |= key == "autos" && value == "skipped";
  entry.some_rows |= key == "some" && value == "rows";
  entry.rest_kept |= key == "rest" && value == "kept";
  entry.smearing.time |= key == "time" && value == "smearing";
  entry.smearing.bandwidth |= key == "bandwidth" && value == "smearing";
} catch (const Error&) {
  return;
}

/// Without what its run has fitted, which another run cannot know before it has done the work.
HistoryEntry as_asked_for(HistoryEntry entry) {
  for (const std::string& setting : entry.settings) {
    if (setting.starts_with(solve_setting_start))
      std::erase_if(entry.terms, [](const TermMark& it) { return it.kind == "gains"; });
    if (setting != fitted_scale_setting) continue;
    std::erase_if(entry.model_options,
                  [](const std::string& it) { return it.starts_with("--model-scale "); });
  }
  return entry;
}

bool keeps_other_rows(Operation operation, const Selection& selection) {
  const Description& file = selection.description;
  return operation == Operation::predict && !file.column.empty() && selection.rows < file.rows;
}

/// Without a `field`, it is for all of them.
std::string entry_text(Operation operation, const ModelFile& model, const ModelMark& mark,
                       const Field* field, const Selection& selection,
                       const std::vector<std::string>& settings) {
  const Description& file = selection.description;
  const bool namesakes =
      field != nullptr && std::ranges::count(file.fields, field->name, &Field::name) +
                                  std::ranges::count(file.hidden_fields, field->name) >
                              1;
  // What is read back lies in a line's first 72 columns, where a FITS card cannot split it.
  std::string text = fmt::format(
      "skymodel: {} model {:016x} field {} pol {} ({}{}, {} components, {:.6g} Jy, version {})",
      verbs.at(static_cast<std::size_t>(operation)), mark.part,
      field != nullptr ? mark_of(*field, namesakes) : "all", to_string(selection.convention),
      quote(model.path.filename().string()), field != nullptr ? " on " + quote(field->name) : "",
      count_points(model), total_flux(model), SKYMODEL_VERSION);
  const auto with = [&](bool applies, std::string_view words) {
    if (applies) text.append("\nskymodel: with ").append(words);
  };

  with(mark.part != mark.whole, fmt::format("whole {:016x}", mark.whole));
  with(!model.image.option.empty(), "image " + model.image.option);
  for (std::size_t count = 0; const std::uint32_t plane : model.image.planes) {
    if (count == most_planes_recorded) break;
    with(count++ % planes_in_a_line == 0, "planes");
    text += fmt::format(" {:08x}", plane);
  }
  if (!selection.windows.empty()) {
    for (const auto [id, lowest, highest] : windows_in(file)) {
      with(std::ranges::binary_search(selection.windows, static_cast<int>(id)),
           fmt::format("window {:.0f} {:.0f} {:.0f} Hz", id, lowest, highest));
    }
  }
  with(selection.times.limited(), "times " + to_string(selection.times));
  with(selection.skip_autos, "autos skipped");
  with(selection.smearing.time, "time smearing");
  with(selection.smearing.bandwidth, "bandwidth smearing");
  for (const std::string& option : selection.model_options) with(true, option);
  for (const auto& [kind, fingerprint, options] : selection.terms.marks())
    with(true, fmt::format("{} {:016x} {}", kind, fingerprint, quote(options)));
  for (const std::string& setting : settings) with(true, "setting " + setting);
  with(keeps_other_rows(operation, selection), "rest kept");
  return text;
}

}  // namespace

std::uint64_t fingerprint_value(const ModelFile& model, int threads) {
  std::uint64_t sum = 0;
  for (const Component& component : model.sky.components) sum += hash_of(component);
  if (model.map) model.map->visit([&](std::size_t, const Component& it) { sum += hash_of(it); });
  for (const Image& image : model.sky.images) {
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : sum) num_threads(threads)
    for (std::size_t y = 0; y < image.height; ++y) sum += hash_of_row(model, image, y);
  }
  return sum;
}

std::string fingerprint(const ModelFile& model) {
  return fmt::format("{:016x}", fingerprint_value(model));
}

std::vector<WindowMark> windows_in(const Description& file) {
  std::map<int, WindowMark> by_id;
  for (const SpectralSetup& setup : file.setups) {
    for (std::size_t channel = 0; channel < setup.windows.size(); ++channel) {
      const int id = setup.windows[channel];
      const double hertz = std::round(setup.frequencies[channel]);
      WindowMark& mark = by_id.try_emplace(id, WindowMark{1.0 * id, hertz, hertz}).first->second;
      mark.lowest = std::min(mark.lowest, hertz);
      mark.highest = std::max(mark.highest, hertz);
    }
  }
  std::vector<WindowMark> windows;
  windows.reserve(by_id.size());
  for (const auto& [id, mark] : by_id) windows.push_back(mark);
  return windows;
}

bool HistoryEntry::operator==(const HistoryEntry& other) const {
  const auto parts_of = [](const HistoryEntry& it) {
    return std::tie(it.operation, it.model, it.field, it.convention, it.smearing.time,
                    it.smearing.bandwidth, it.windows, it.times, it.skip_autos, it.some_rows,
                    it.model_options, it.terms, it.settings);
  };
  return parts_of(as_asked_for(*this)) == parts_of(as_asked_for(other));
}

bool HistoryEntry::covers(const Field& other) const {
  return field == "all" || field == mark_of(other, false) || field == mark_of(other, true);
}

std::vector<std::string> settings_of(Operation operation, std::size_t models,
                                     const Selection& selection, const FileOptions& options,
                                     std::vector<std::string> settings) {
  if (options.compute.accuracy != Options().accuracy)
    settings.push_back(fmt::format("accuracy={}", options.compute.accuracy));
  if (options.write_flags) settings.emplace_back("write-flags");
  const std::string& column = selection.description.column;
  if (operation != Operation::predict && !options.in_place && !column.empty() && column != "DATA")
    settings.push_back("from=" + column);
  if (keeps_other_rows(operation, selection)) {
    // The column keeps its earlier entries, and this shows where the last run's begin.
    settings.push_back(fmt::format("models={}", models));
    if (options.fill) settings.push_back(fmt::format("fill={}", *options.fill));
  }
  return settings;
}

std::vector<std::string> entry_texts(Operation operation, const ModelFile& model,
                                     const ModelMark& mark, const Selection& selection,
                                     const std::vector<std::string>& settings) {
  if (selection.named_fields.empty() && selection.description.hidden_fields.empty())
    return {entry_text(operation, model, mark, nullptr, selection, settings)};
  std::vector<std::string> texts;
  texts.reserve(selection.fields.size());
  for (const Field* field : selection.fields) {
    texts.push_back(entry_text(operation, model, mark, field, selection, settings));
  }
  return texts;
}

std::vector<HistoryEntry> entries_in(std::string_view history) {
  std::vector<HistoryEntry> entries;
  bool open = false;
  for (const std::string_view line : records_in(history)) {
    const HistoryWords words = split_words(line);
    if (words.size() >= 4 && words[1] == "with") {
      if (open) qualify(entries.back(), words);
      continue;
    }
    const std::optional<HistoryEntry> entry = entry_from(words);
    open = entry.has_value();
    if (entry) entries.push_back(*entry);
  }
  return entries;
}

std::vector<std::string_view> records_in(std::string_view history) {
  std::vector<std::string_view> lines = split_words(history, "\r\n");
  std::erase_if(lines, [](std::string_view line) { return !trim(line).starts_with("skymodel: "); });
  return lines;
}

double total_flux(const ModelFile& model) {
  double flux = 0;
  for (const Component& component : model.sky.components) flux += component.flux.i;
  if (model.map) model.map->visit([&](std::size_t, const Component& it) { flux += it.flux.i; });
  for (const Image& image : model.sky.images) {
    if (image.coefficients[0].empty()) continue;
    flux =
        std::accumulate(image.coefficients[0][0]->begin(), image.coefficients[0][0]->end(), flux);
  }
  return flux / model.steps;
}

}  // namespace skymodel::io
