#include "io/beams/choice.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include <fnmatch.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

std::string beam_of_telescope(const std::string& telescope) {
  static const std::map<std::string, std::string> beams = {
      {"alma", "alma"}, {"aca", "alma"},  {"atca", "atca"},   {"evla", "evla"},
      {"jvla", "evla"}, {"gmrt", "gmrt"}, {"ugmrt", "gmrt"},  {"meerkat", "meerkat"},
      {"vla", "vla"},   {"wsrt", "wsrt"}, {"lofar", "lofar"}, {"mwa", "mwa"}};
  const std::string name = lower_case(trim(telescope));
  if (name.starts_with("oskar")) return "oskar";  // Its version follows.
  const auto found = beams.find(name);
  if (found != beams.end()) return found->second;
  fail(ErrorKind::unsupported,
       "--beam auto knows no beam for the telescope {}; name one, such as airy, gaussian:FWHM or "
       "a beam file",
       quote(telescope));
}

/// Where the "=" of ANTENNA=BEAM is. A file's name may have one too.
std::size_t end_of_antennas(const std::string& text) {
  std::error_code ignored;
  const std::size_t equals = text.find('=');
  const bool is_path = text.find('/') < equals || std::filesystem::exists(text, ignored);
  return is_path ? std::string::npos : equals;
}

std::vector<std::size_t> antennas_named(std::string_view pattern, const Description& file) {
  const std::string wanted(trim(pattern));
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < file.antennas.size(); ++index) {
    const std::string& name = file.antennas[index].name;
    if (name == wanted || fnmatch(wanted.c_str(), name.c_str(), FNM_CASEFOLD) == 0)
      found.push_back(index);
  }
  if (!found.empty()) return found;
  if (file.antennas.empty())
    fail(ErrorKind::input, "--beam names the antenna {}, but the file lists none", quote(wanted));
  fail(ErrorKind::usage, "--beam: no antenna is called {}; the file's go from {} to {}",
       quote(wanted), quote(file.antennas.front().name), quote(file.antennas.back().name));
}

}  // namespace

BeamChoice choose_beams(const std::vector<std::string>& texts, const Description& file) {
  std::optional<std::string> usual;
  std::vector<std::optional<std::string>> own(file.antennas.size() + 1);
  for (const std::string& text : texts) {
    const std::size_t equals = end_of_antennas(text);
    const bool for_all = equals == std::string::npos;
    std::string beam(trim(std::string_view(text).substr(for_all ? 0 : equals + 1)));
    if (lower_case(beam) == "auto") beam = beam_of_telescope(file.telescope);
    const auto assign = [&](std::optional<std::string>& place, std::string_view whom) {
      if (place.value_or(beam) != beam) {
        fail(ErrorKind::usage, "--beam gives {} both {} and {}; give one, or ANTENNA=BEAM for some",
             whom, quote(*place), quote(beam));
      }
      place = beam;
    };
    if (for_all) {
      assign(usual, "the antennas");
      continue;
    }
    const auto patterns = split_words(std::string_view(text).substr(0, equals), ",");
    if (patterns.empty()) fail(ErrorKind::usage, "--beam {} names no antenna", quote(text));
    for (const std::string_view pattern : patterns) {
      for (const std::size_t index : antennas_named(pattern, file))
        assign(own[index], "antenna " + quote(file.antennas[index].name));
    }
  }

  BeamChoice choice;
  for (std::size_t index = 0; index < own.size(); ++index) {
    // A nameless entry stands for no antenna, and must not bring in a beam that none has.
    const bool named = index < file.antennas.size() && !file.antennas[index].name.empty();
    if (!named && !own[index]) {
      choice.of_antenna.push_back(0);
      continue;
    }
    if (!own[index] && !usual) {
      fail(ErrorKind::usage, "antenna {} has no beam; add a --beam that names no antennas",
           quote(file.antennas[index].name));
    }
    const std::string& beam = own[index] ? *own[index] : *usual;
    const auto found = std::ranges::find(choice.beams, beam);
    choice.of_antenna.push_back(found - choice.beams.begin());
    if (found == choice.beams.end()) choice.beams.push_back(beam);
  }
  if (choice.beams.empty()) choice.beams.push_back(usual.value());
  return choice;
}

}  // namespace skymodel::io
