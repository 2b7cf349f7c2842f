#include "commands/image/channel_range.hpp"

#include <map>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::commands {
namespace {

/// Each channel's place in its spectral window.
std::vector<std::size_t> numbers_in_windows(const io::SpectralSetup& setup) {
  std::map<int, std::size_t> counts;
  std::vector<std::size_t> numbers(setup.frequencies.size());
  for (std::size_t channel = 0; channel < numbers.size(); ++channel)
    numbers[channel] = counts[channel < setup.windows.size() ? setup.windows[channel] : 0]++;
  return numbers;
}

}  // namespace

ChannelRange::ChannelRange(std::string_view text) {
  const std::string lower = lower_case(text);
  in_hertz_ = lower.find("hz") != std::string::npos;
  const auto end_from = [&](std::string_view word, double if_empty) -> double {
    if (io::trim(word).empty()) return if_empty;
    if (in_hertz_) {
      return io::to_scaled(word, {{"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", 1e9}})
          .value_or(NAN);
    }
    const double number = io::to_number(io::trim(word)).value_or(NAN);
    return number == std::floor(number) ? number : NAN;
  };
  if (const std::size_t comma = lower.find(','); comma != std::string::npos) {
    first_ = end_from(lower.substr(0, comma), 0);
    last_ = end_from(lower.substr(comma + 1), INFINITY);
  } else if (const std::size_t dash = lower.find_first_of("-~"); dash != std::string::npos) {
    first_ = end_from(lower.substr(0, dash), NAN);
    last_ = end_from(lower.substr(dash + 1), NAN);
  } else {
    first_ = last_ = end_from(lower, NAN);
  }
  if (first_ >= 0 && first_ <= last_) return;
  fail(ErrorKind::usage,
       "--channel-range is {}; it must be a first and a last channel, such as 100,120, or a lower "
       "and a higher frequency, such as 1420MHz,1421MHz",
       quote(text));
}

io::SetupSelection ChannelRange::part_of(const io::SpectralSetup& setup,
                                         const io::SetupSelection& all) const {
  const std::vector<std::size_t> numbers = numbers_in_windows(setup);
  io::SetupSelection part = {.rows = all.rows, .first_field = all.first_field};
  for (const IndexRange& run : all.runs) {
    for (std::size_t channel = run.first; channel < run.end(); ++channel) {
      const double place =
          in_hertz_ ? setup.frequencies[channel] : static_cast<double>(numbers[channel]);
      // A channel's own frequency, as it is typed, may differ in its last bit.
      if (place < first_ * (1 - 1e-14) || place > last_ * (1 + 1e-14)) continue;
      if (part.runs.empty() || part.runs.back().end() < channel) part.runs.push_back({channel});
      part.runs.back().count += 1;
      part.channels += 1;
    }
  }
  return part.channels > 0 ? part : io::SetupSelection();
}

void ChannelRange::narrow(io::Selection& selection) const {
  const bool rows_by_setup = selection.has_rows_by_setup();
  std::size_t highest_number = 0;
  std::vector<double> frequencies;
  selection.cells = 0;
  for (std::size_t index = 0; index < selection.setups.size(); ++index) {
    const io::SpectralSetup& setup = selection.description.setups[index];
    io::SetupSelection& chosen = selection.setups[index];
    if (chosen.rows == 0) continue;
    highest_number =
        std::max(highest_number, numbers_in_windows(setup)[chosen.runs.back().end() - 1]);
    const std::size_t rows = chosen.rows;
    chosen = part_of(setup, chosen);
    if (rows_by_setup) selection.rows -= rows - chosen.rows;
    selection.cells += chosen.rows * chosen.channels;
    std::ranges::copy(selection.selected(index, &io::SpectralSetup::frequencies),
                      std::back_inserter(frequencies));
  }
  if (frequencies.empty()) {
    fail(ErrorKind::input,
         "--channel-range selects nothing; the channels are numbered from 0 to {} in a window, and "
         "lie from {:.9g} to {:.9g} MHz",
         highest_number, selection.lowest_frequency / 1e6, selection.highest_frequency / 1e6);
  }
  selection.channels = frequencies.size();
  selection.lowest_frequency = std::ranges::min(frequencies);
  selection.highest_frequency = std::ranges::max(frequencies);
}

}  // namespace skymodel::commands
