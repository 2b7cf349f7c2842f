#include "io/sky/catalogue/votable_binary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char c : text) {
    const std::size_t digit = digits.find(c);
    if (digit == std::string_view::npos) {
      if (contains(" \t\r\n=", {&c, 1})) continue;
      fail(ErrorKind::input, "its stream holds {}, and so is not base64", quote({&c, 1}));
    }
    bits = bits << 6 | static_cast<unsigned>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

std::string_view take_bytes(std::string_view& stream, double count) {
  if (count > static_cast<double>(stream.size()))
    fail(ErrorKind::input, "the stream ends within it; is the file cut off?");
  const std::string_view bytes = stream.substr(0, static_cast<std::size_t>(count));
  stream.remove_prefix(bytes.size());
  return bytes;
}

/// How a field is stored.
class BinaryField {
 public:
  explicit BinaryField(const VotableField& field)
      : type_(field.datatype), null_(to_number(field.null)) {
    constexpr auto sizes =
        std::to_array<std::pair<std::string_view, double>>({{"bit", 0.125},
                                                            {"boolean", 1},
                                                            {"unsignedByte", 1},
                                                            {"char", 1},
                                                            {"unicodeChar", 2},
                                                            {"short", 2},
                                                            {"int", 4},
                                                            {"long", 8},
                                                            {"float", 4},
                                                            {"double", 8},
                                                            {"floatComplex", 8},
                                                            {"doubleComplex", 16}});
    const auto* const found =
        std::ranges::find(sizes, type_, [](const auto& it) { return it.first; });
    if (found == sizes.end()) fail(ErrorKind::input, "the datatype {} is unknown", quote(type_));
    bytes_ = one_value_ = found->second;
    variable_ = field.arraysize.ends_with('*');
    if (variable_) return;
    for (const std::string_view length : split_words(field.arraysize, "x"))
      bytes_ *= parse_number(length, "arraysize");
    if (!(bytes_ > 0))
      fail(ErrorKind::input, "the arraysize {} is not positive", quote(field.arraysize));
  }

  std::string_view take(std::string_view& stream) const {
    const double count = variable_ ? static_cast<double>(big_endian(take_bytes(stream, 4))) : 1;
    return take_bytes(stream, std::ceil(count * bytes_));
  }

  /// `text` keeps what the cell points to.
  Cell cell(std::string_view bytes, bool as_text, std::string& text) const {
    if (type_ == "char" || type_ == "unicodeChar") {
      text = type_ == "char" ? bytes.substr(0, bytes.find('\0')) : bytes;
      std::erase(text, '\0');
      return Cell::from_text(trim(text), as_text);
    }
    if (static_cast<double>(bytes.size()) != one_value_ || type_.ends_with("Complex") ||
        type_ == "boolean") {
      fail(ErrorKind::unsupported, "a cell that is needed is not one real number");
    }
    const std::uint64_t bits = big_endian(bytes);
    if (type_ == "double") return {std::bit_cast<double>(bits)};
    if (type_ == "float") return {std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
    const std::size_t unused = type_ == "unsignedByte" ? 0 : 64 - 8 * bytes.size();
    const auto number = static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    return number == null_ ? Cell() : Cell{number};
  }

 private:
  std::string_view type_;
  std::optional<double> null_;
  double one_value_ = 0;
  double bytes_ = 0;
  bool variable_ = false;
};

}  // namespace

void read_binary_rows(std::string_view base64, bool has_flags,
                      const std::vector<VotableField>& fields, std::span<const WantedColumn> wanted,
                      const Catalogue::TakeRow& take) {
  const std::vector<BinaryField> stored(fields.begin(), fields.end());
  const std::string bytes = from_base64(base64);
  std::vector<std::string_view> values(fields.size());
  std::vector<std::string> texts(wanted.size());
  std::vector<Cell> cells(wanted.size());
  std::size_t number = 0;
  for (std::string_view stream = bytes; !stream.empty();) {
    at_numbered("row", ++number, [&] {
      const std::string_view flags =
          take_bytes(stream, has_flags ? std::ceil(static_cast<double>(fields.size()) / 8) : 0);
      for (std::size_t index = 0; index < stored.size(); ++index)
        values[index] = stored[index].take(stream);
      for (std::size_t place = 0; place < wanted.size(); ++place) {
        const auto [index, as_text] = wanted[place];
        const bool is_null = has_flags && (flags[index / 8] & 0x80 >> index % 8) != 0;
        cells[place] = is_null ? Cell() : stored[index].cell(values[index], as_text, texts[place]);
      }
      take(cells);
    });
  }
}

}  // namespace skymodel::io
