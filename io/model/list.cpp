// Source lists from WSClean, and in the format of BBS and makesourcedb.

#include <algorithm>
#include <deque>
#include <future>

#include "core/text.hpp"
#include "io/model/line_reader.hpp"
#include "io/model/list_component.hpp"
#include "io/model/list_format.hpp"
#include "io/model/parse.hpp"
#include "io/model/readers.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view default_format =
    "Name, Type, Ra, Dec, I, Q, U, V, MajorAxis, MinorAxis, Orientation";

class ListReader {
 public:
  explicit ListReader(const ModelOptions& options) : options_(options) {}

  bool has_format() const { return format_.has_value(); }
  ModelFile& model() { return model_; }

  /// Reads later lines, which end in LF, into a reader of their own. Any thread may call this.
  std::unique_ptr<ListReader> read_apart(std::string_view text, std::size_t first_line) const {
    auto other = std::make_unique<ListReader>(options_);
    other->set_format(names_);
    other->assumed_format_ = assumed_format_;
    for (std::size_t number = first_line; !text.empty(); ++number) {
      const std::size_t length = text.find('\n');
      at_numbered("line", number, [&] { other->read(text.substr(0, length)); });
      text.remove_prefix(length + 1);
    }
    return other;
  }

  void append(ListReader& other) {
    auto& components = model_.sky.components;
    require_room_for(components.size() + other.model_.sky.components.size());
    std::ranges::move(other.model_.sky.components, std::back_inserter(components));
    model_.components_left_out += other.model_.components_left_out;
    model_.flux_left_out += other.model_.flux_left_out;
    assumed_fluxes_ += other.assumed_fluxes_;
  }

  void read(std::string_view line) {
    if (const auto names = format_in(line)) return set_format(*names);
    line = trim(line);
    if (line.empty() || line.starts_with('#')) return;
    if (!format_) {
      assumed_format_ = true;
      model_.warnings.push_back(
          fmt::format("it has no format line, so its columns are taken as {}", default_format));
      set_format(default_format);
    }
    if (!assumed_format_) return read_row(line);
    at_place("with no format line above it", [&] { read_row(line); });
  }

  void finish() {
    if (assumed_fluxes_ == 0) return;
    model_.warnings.push_back(fmt::format(
        "{} of its components have no I, which the format takes as 1 Jy", assumed_fluxes_));
  }

 private:
  void read_row(std::string_view line) {
    using enum ListField;
    const ListRow row = format_->split(line);
    if (row.states_nothing()) return;
    if (row[name].empty() && format_->has(name)) {
      const bool declares_patch = !row[patch].empty() && !(row.states(type) && row.states(i));
      if (declares_patch) return;
      fail(ErrorKind::input, "the row has no Name, and only one that declares a Patch may lack it");
    }
    add_component(model_, component_in(row), options_);
    assumed_fluxes_ += row[i].empty() ? 1 : 0;
  }

  void set_format(std::string_view names) {
    if (format_) {
      if (names == names_) return;
      fail(ErrorKind::input,
           "this format line differs from the one in force, as when lists are joined; keep them "
           "apart, since several models add up");
    }
    format_.emplace(names);
    names_ = names;
    for (const std::string& unknown : format_->unknown_names()) {
      model_.warnings.push_back(
          fmt::format("its column {} is unknown, and is ignored", quote(unknown)));
    }
  }

  ModelFile model_;
  const ModelOptions& options_;
  std::optional<ListFormat> format_;
  std::string names_;
  bool assumed_format_ = false;
  std::size_t assumed_fluxes_ = 0;
};

}  // namespace

bool has_format_line(Head head) {
  return std::ranges::any_of(head,
                             [](const std::string& line) { return format_in(line).has_value(); });
}

ModelFile read_list(const ModelRequest& request) {
  ListReader reader(request.options);
  reserve_rows(reader.model(), request.path, '#');
  LineReader lines(request.path);
  auto line = lines.next();
  for (; line && (request.threads == 1 || !reader.has_format()); line = lines.next()) {
    at_numbered("line", line->number, [&] { reader.read(line->text); });
  }

  // Once the format is known, rows are independent. Slices join in order, so the first error wins.
  constexpr std::size_t slice_bytes = 256 << 10;
  std::deque<std::future<std::unique_ptr<ListReader>>> slices;
  while (line || !slices.empty()) {
    if (!line || std::ssize(slices) > request.threads) {
      reader.append(*slices.front().get());
      slices.pop_front();
      continue;
    }
    const std::size_t first = line->number;
    std::string text;
    for (; line && text.size() < slice_bytes; line = lines.next()) text.append(line->text) += '\n';
    slices.push_back(std::async(std::launch::async, [&reader, first, slice = std::move(text)] {
      return reader.read_apart(slice, first);
    }));
  }
  reader.finish();
  warn_if_beam_corrected(request.path, reader.model().warnings);
  return std::move(reader.model());
}

}  // namespace skymodel::io
