#include "io/model/readers.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/validate.hpp"
#include "io/model/line_reader.hpp"
#include "io/model/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t head_lines = 1000;

[[noreturn]] void refuse_size() {
  fail(ErrorKind::unsupported, "the model has more than {} components, the limit; split it up",
       limits::components);
}

}  // namespace

std::vector<std::string> read_head(const std::filesystem::path& path) {
  std::vector<std::string> head;
  LineReader lines(path);
  while (const auto line = lines.next()) {
    head.emplace_back(line->text);
    if (head.size() == head_lines) break;
  }
  return head;
}

void reserve_rows(ModelFile& model, const std::filesystem::path& path, char comment_mark) {
  std::size_t rows = 0;
  LineReader lines(path);
  while (const auto line = lines.next()) {
    const std::string_view text = trim(line->text);
    if (text.empty() || text.front() == comment_mark) continue;
    if (++rows > limits::components + head_lines) refuse_size();
  }
  // The lines may yet turn out to be junk, which should not cost gigabytes.
  constexpr std::size_t most_on_trust = 4'000'000;
  model.sky.components.reserve(std::min(rows, most_on_trust));
}

void add_component(ModelFile& model, Component&& component) {
  validate(component);
  if (model.sky.components.size() == limits::components) refuse_size();
  model.sky.components.push_back(std::move(component));
}

}  // namespace skymodel::io
