// Tigger nests its A tags, which HTML forbids, so that HTML parsers rearrange them. Its unquoted
// attributes are not XML either. Hence this scanner.

#include "io/sky/tigger/objects.hpp"

#include <algorithm>
#include <array>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t deepest_html = 64;
constexpr std::string_view html_blanks = " \t\r\n";

std::string without_entities(std::string_view text) {
  constexpr auto entities = std::to_array<std::pair<std::string_view, char>>({{"&quot;", '"'},
                                                                              {"&lt;", '<'},
                                                                              {"&gt;", '>'},
                                                                              {"&amp;", '&'},
                                                                              {"&#x27;", '\''},
                                                                              {"&#39;", '\''}});
  std::string plain;
  while (!text.empty()) {
    const auto* const found =
        std::ranges::find_if(entities, [&](const auto& it) { return text.starts_with(it.first); });
    plain += found == entities.end() ? text.front() : found->second;
    text.remove_prefix(found == entities.end() ? 1 : found->first.size());
  }
  return plain;
}

/// Takes what comes before any of `ends` off the front.
std::string_view take_until(std::string_view& html, std::string_view ends) {
  const std::size_t end = html.find_first_of(ends);
  if (end == std::string_view::npos)
    fail(ErrorKind::input, "the file ends within a tag; is it cut off?");
  const std::string_view taken = html.substr(0, end);
  html.remove_prefix(end);
  return taken;
}

/// Reads a tag's attributes, up to its end.
TiggerObject take_attributes(std::string_view& html) {
  TiggerObject object;
  for (;;) {
    html.remove_prefix(std::min(html.find_first_not_of(html_blanks), html.size()));
    const std::string name = lower_case(take_until(html, "=> \t\r\n"));
    if (html.starts_with('>')) return object;
    if (!html.starts_with('=')) continue;
    html.remove_prefix(1);
    const std::string_view mark =
        html.starts_with('"') || html.starts_with('\'') ? html.substr(0, 1) : "";
    html.remove_prefix(mark.size());
    const std::string_view value = take_until(html, mark.empty() ? "> \t\r\n" : mark);
    html.remove_prefix(mark.size());
    if (name == "mdltype") object.type = value;
    if (name == "mdlattr") object.name = value;
    if (name == "mdlval") object.value = without_entities(value);
  }
}

struct OpenTag {
  std::string name;
  TiggerObject object;  ///< Without a type, it only passes its arguments on.
};

void close_tag(std::vector<OpenTag>& open, const std::function<void(const TiggerObject&)>& take) {
  TiggerObject object = std::move(open.back().object);
  open.pop_back();
  if (object.type == "Source") return take(object);
  if (open.empty()) return;
  std::vector<TiggerObject>& arguments = open.back().object.arguments;
  if (!object.type.empty()) return arguments.push_back(std::move(object));
  std::ranges::move(object.arguments, std::back_inserter(arguments));
}

}  // namespace

void visit_tigger_sources(std::string_view html,
                          const std::function<void(const TiggerObject&)>& take) {
  const std::string_view whole = html;
  std::vector<OpenTag> open;
  try {
    for (std::size_t next = 0; (next = html.find('<')) != std::string_view::npos;) {
      html.remove_prefix(next + 1);
      if (html.starts_with("!--")) {
        html.remove_prefix(std::min(html.find("-->"), html.size()));
        continue;
      }
      const std::string name = lower_case(take_until(html, "<> \t\r\n"));
      if (name.starts_with('/')) {
        const auto opener =
            std::ranges::find(open.rbegin(), open.rend(), name.substr(1), &OpenTag::name);
        for (auto count = opener == open.rend() ? 0 : opener - open.rbegin() + 1; count > 0;
             --count)
          close_tag(open, take);
      } else if (!name.empty() && name != "br" && !html.starts_with('<')) {
        if (open.size() == deepest_html)
          fail(ErrorKind::unsupported, "its tags are nested more than {} deep, the limit",
               deepest_html);
        open.push_back({name, take_attributes(html)});
      }
    }
    if (std::ranges::any_of(open, [](const OpenTag& it) { return !it.object.type.empty(); }))
      fail(ErrorKind::input, "the file ends before its model does; is it cut off?");
  } catch (const Error& error) {
    fail(error, "line {}: {}",
         1 + std::ranges::count(whole.substr(0, whole.size() - html.size()), '\n'), error.what());
  }
}

}  // namespace skymodel::io
