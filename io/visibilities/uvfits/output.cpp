#include "io/visibilities/uvfits/output.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io::uvfits {
namespace {

std::string card_of(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~'; }, '?');
  text.resize(card_bytes, ' ');
  return text;
}

/// The checksums go, since they would be wrong.
std::string header_with(std::string_view old, const std::vector<std::string>& history) {
  std::string header;
  for (; old.size() >= card_bytes && !old.starts_with("END     "); old.remove_prefix(card_bytes)) {
    if (old.starts_with("CHECKSUM=") || old.starts_with("DATASUM =")) continue;
    header += old.substr(0, card_bytes);
  }
  std::string lines;
  for (const std::string& entry : history) lines.append(entry).append("\n");
  for (std::string_view line : split_words(lines, "\n")) {
    // The plus keeps the rest of a line, which has a user's file name, from passing as a record.
    for (std::string_view start = "HISTORY "; !line.empty(); start = "HISTORY + ") {
      const std::string_view part = line.substr(0, card_bytes - start.size());
      header += card_of(std::string(start).append(part));
      line.remove_prefix(part.size());
    }
  }
  header += card_of("END");
  header.resize(round_up(header.size(), record_bytes), ' ');
  return header;
}

}  // namespace

RowEncoder::RowEncoder(const Header& input, const ByteReader& reader)
    : layout_(input.layout),
      correlations_(input.description.setups.front().labels.size()),
      reader_(reader.another()) {}

void RowEncoder::encode(const Block& block, const PendingOutput& output, const Write& write) {
  const std::size_t row_bytes = layout_.row_bytes();
  const auto put_samples = [&]<typename Real>(const std::vector<std::complex<Real>>& samples) {
    auto sample = samples.begin();
    for (std::size_t first = 0, end = 0; first < block.extent.rows; first = end) {
      const std::size_t number = block.row_number(first);
      while (end < block.extent.rows && block.row_number(end) - number == end - first) ++end;
      std::vector<char>& bytes =
          reader_.read(layout_.data_start + number * row_bytes, (end - first) * row_bytes);
      for (std::size_t start = 0; start < bytes.size(); start += row_bytes) {
        const Group<Real> group(&bytes[start]);
        for (const std::size_t channel : layout_.channel_offsets) {
          for (std::size_t correlation = 0; correlation < correlations_; ++correlation, ++sample) {
            const std::size_t at = channel + correlation * layout_.correlation_stride;
            group.set(at, sample->real());
            group.set(at + 1, sample->imag());
            if (!output.flags) continue;
            // A flag is a weight that is not above zero.
            const auto index = static_cast<std::size_t>(sample - samples.begin());
            const Real weight = output.weights ? block.weights[index] : group[at + 2];
            group.set(at + 2, block.flags[index] != 0 && weight > 0 ? -weight : weight);
          }
        }
      }
      write(number * row_bytes, bytes);
    }
  };
  std::visit(put_samples, block.data);
}

Output::Output(const Header& input, const ByteReader& reader, const Destination& destination,
               const std::vector<std::string>& history)
    : input_start_(input.layout.data_start),
      rows_bytes_(input.description.rows * input.layout.row_bytes()),
      input_size_(reader.size()),
      reader_(reader.another()),
      encoder_(input, reader),
      header_(header_with({reader_.read(0, input_start_).data(), input_start_}, history)),
      pending_(destination, input_size_),
      output_{pending_.path(), header_.size(), &pending_} {
  if (destination.reweighted) output_.weights = 0;
  if (destination.reweighted || destination.reflagged) output_.flags = 0;
}

void Output::write(const Block& block) {
  encoder_.encode(block, output_, [&](std::size_t offset, std::span<const char> bytes) {
    pending_.write(header_.size() + offset, bytes);
  });
  pending_.start_flush();
}

PendingOutput Output::pending() {
  pending_.extend_to(header_.size() + input_size_ - input_start_);
  return output_;
}

void Output::finish() {
  constexpr std::size_t step = 1 << 20;
  const std::size_t end = input_size_ - input_start_;
  for (std::size_t offset = rows_bytes_; offset < end; offset += step) {
    pending_.write(header_.size() + offset,
                   reader_.read(input_start_ + offset, std::min(step, end - offset)));
  }
  pending_.write(0, header_);
  pending_.commit();
}

}  // namespace skymodel::io::uvfits
