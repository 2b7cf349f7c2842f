#include "io/text/yaml.hpp"

#include <algorithm>
#include <exception>
#include <map>

#include <yaml.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/input_file.hpp"

namespace skymodel::io {
namespace {

constexpr int deepest_yaml = 32;

// What aliases may copy: so much freely, or so many times what is written out.
constexpr std::size_t freely_aliased_mib = 64;
constexpr std::size_t most_aliased_times = 16;

std::size_t bytes_of(const YamlNode& node) {
  std::size_t bytes = sizeof node + node.key.size() + node.text.size();
  for (const YamlNode& child : node.children) bytes += bytes_of(child);
  return bytes;
}

/// Builds trees from libyaml's events.
class YamlParser {
 public:
  explicit YamlParser(std::string_view text) : YamlParser() {
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }

  explicit YamlParser(InputFile& file) : YamlParser() {
    file_ = &file;
    yaml_parser_set_input(&parser_, fill, this);
  }

  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (failure_) std::rethrow_exception(failure_);
    const yaml_mark_t& mark =
        parser_.error == YAML_READER_ERROR ? parser_.mark : parser_.problem_mark;
    fail(ErrorKind::input, "line {}: it is not valid YAML or JSON ({}); is it damaged or cut off?",
         mark.line + 1, parser_.problem != nullptr ? parser_.problem : "out of memory");
  }

  /// The node that starts with the latest event.
  YamlNode node(int depth = 0) {
    YamlNode result = {.line = event_.start_mark.line + 1};
    if (depth > deepest_yaml) {
      fail(ErrorKind::unsupported, "line {}: it is nested more than {} deep, the limit",
           result.line, deepest_yaml);
    }
    if (event_.type == YAML_ALIAS_EVENT)
      return aliased(text_at(event_.data.alias.anchor), result.line);
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = text_at(event_.data.scalar.anchor);
      result.text.assign(reinterpret_cast<const char*>(event_.data.scalar.value),
                         event_.data.scalar.length);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = text_at(event_.data.sequence_start.anchor);
      result.kind = YamlNode::Kind::list;
      while (next() != YAML_SEQUENCE_END_EVENT) result.children.push_back(node(depth + 1));
    } else {
      anchor = text_at(event_.data.mapping_start.anchor);
      result.kind = YamlNode::Kind::map;
      while (next() != YAML_MAPPING_END_EVENT) result.children.push_back(entry(depth + 1));
    }
    written_ += sizeof result + result.text.size();
    if (!anchor.empty()) anchors_[anchor] = copy_of(result);
    return result;
  }

  YamlNode entry(int depth) {
    std::string key = node(depth).text;
    next();
    YamlNode value = node(depth);
    value.key = std::move(key);
    return value;
  }

 private:
  YamlParser() { yaml_parser_initialize(&parser_); }

  static std::string text_at(const yaml_char_t* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  }

  /// No exception may pass through libyaml.
  static int fill(void* data, unsigned char* buffer, std::size_t size, std::size_t* received) {
    auto& self = *static_cast<YamlParser*>(data);
    try {
      std::string bytes;
      self.file_->append_text_to(bytes, static_cast<unsigned>(size));
      *received = std::ranges::copy(bytes, buffer).out - buffer;
      return 1;
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  YamlNode aliased(const std::string& anchor, std::size_t line) {
    const auto found = anchors_.find(anchor);
    if (found != anchors_.end()) return copy_of(found->second);
    fail(ErrorKind::input, "line {}: the alias {} has no anchor above it", line, quote(anchor));
  }

  YamlNode copy_of(const YamlNode& original) {
    copied_ += bytes_of(original);
    if (copied_ <= std::max(freely_aliased_mib << 20, most_aliased_times * written_))
      return original;
    fail(ErrorKind::unsupported,
         "its aliases expand to over {} MiB, and to over {} times the rest, which is the limit; "
         "write it without them",
         freely_aliased_mib, most_aliased_times);
  }

  yaml_parser_t parser_ = {};
  yaml_event_t event_ = {};
  InputFile* file_ = nullptr;
  std::exception_ptr failure_;
  std::map<std::string, YamlNode> anchors_;
  std::size_t written_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &YamlNode::key);
  return found == children.end() ? nullptr : &*found;
}

YamlNode parse_yaml(std::string_view text) {
  YamlParser parser(text);
  parser.next();
  if (parser.next() != YAML_DOCUMENT_START_EVENT) return {};
  parser.next();
  return parser.node();
}

void read_yaml_entries(const std::filesystem::path& path,
                       const std::function<void(const YamlNode&)>& take) {
  InputFile file(path);
  YamlParser parser(file);
  parser.next();
  // Files that were joined end to end may be several documents.
  for (; parser.next() == YAML_DOCUMENT_START_EVENT; parser.next()) {
    if (parser.next() != YAML_MAPPING_START_EVENT) {
      fail(ErrorKind::input, "it should be a map from names to entries, and is not");
    }
    while (parser.next() != YAML_MAPPING_END_EVENT) take(parser.entry(1));
  }
}

}  // namespace skymodel::io
