#include "engine/cards.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "cuda/cuda.hpp"
#include "engine/planner.hpp"

namespace skymodel {
namespace {

Seat own_seat;

/// The cards that "cuda" or "cuda:N,..." names, in ascending order.
std::vector<int> cards_named(std::string_view device) {
  if (device == "cuda") return {0};
  constexpr std::string_view prefix = "cuda:";
  std::set<int> cards;
  bool well_formed = device.starts_with(prefix);
  for (std::size_t first = prefix.size(); well_formed && first <= device.size();) {
    const std::size_t last = std::min(device.find(',', first), device.size());
    int card = -1;
    const char* const end = std::from_chars(device.data() + first, device.data() + last, card).ptr;
    well_formed = end == device.data() + last && card >= 0 && cards.insert(card).second;
    first = last + 1;
  }
  if (!well_formed) {
    fail(ErrorKind::usage,
         "the device is {}; it must be auto, cpu, cuda, or cuda: and a list of different card "
         "numbers, such as cuda:0,1",
         quote(device));
  }
  return {cards.begin(), cards.end()};
}

}  // namespace

void validate_device(std::string_view device) {
  if (device != "auto" && device != "cpu") cards_named(device);
}

std::vector<int> named_cards(const Options& options) {
  const cuda::Survey survey = cuda::survey();
  if (survey.cards == 0) {
    fail(ErrorKind::device, "there is no CUDA device: {}; use the device \"cpu\"", survey.obstacle);
  }
  if (options.device == "cuda") return {own_seat.index % survey.cards};
  const std::vector<int> named = cards_named(options.device);
  if (named.back() >= survey.cards) {
    fail(ErrorKind::device, "there is no cuda:{}; the cards here are numbered from 0 to {}",
         named.back(), survey.cards - 1);
  }
  // The cards go round the seats, or the seats round the cards if there are more of those.
  std::vector<int> own;
  for (std::size_t at = own_seat.index % named.size(); at < named.size(); at += own_seat.count) {
    own.push_back(named[at]);
  }
  return own;
}

void require_cufft(Method method) {
  if (cuda::fft_obstacle().empty()) return;
  fail(ErrorKind::device,
       "the {} method needs cuFFT on a GPU, but {}; install it or add its folder to "
       "LD_LIBRARY_PATH, or use another method or the device \"cpu\"",
       to_string(method), cuda::fft_obstacle());
}

double seconds_left_for_a_gpu(double seconds_on_one_core, double samples) {
  // Round figures for a desktop, not this machine's, so that the choice repeats.
  constexpr double cpu_cores = 5;
  constexpr double copied_samples_per_second = 1e9;
  constexpr double start_up_seconds = 0.5;
  return seconds_on_one_core / cpu_cores - samples / copied_samples_per_second - start_up_seconds;
}

bool has_cards(std::vector<std::string>& warnings) {
  const cuda::Survey survey = cuda::survey();
  if (survey.broken) warnings.push_back(survey.obstacle + "; no GPU is used");
  return survey.cards > 0;
}

void try_each_card(const std::function<void(int)>& use, std::vector<std::string>& warnings) {
  for (int tried = 0, cards = cuda::survey().cards; tried < cards; ++tried) {
    try {
      return use((own_seat.index + tried) % cards);
    } catch (const Error& error) {
      warnings.push_back(fmt::format("{}; that GPU is not used", error.what()));
    }
  }
}

void take_seat(Seat seat) {
  own_seat = seat;
}

}  // namespace skymodel
