#pragma once

#include <chrono>
#include <string_view>
#include <thread>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"

namespace skymodel::io {

/// Calls `attempt` again for as long as it throws cause::locked, for at most `seconds`.
template <typename Attempt>
auto retry_while_locked(double seconds, Attempt attempt) {
  for (const Stopwatch stopwatch;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    try {
      return attempt();
    } catch (const Error& error) {
      const bool locked = std::string_view(error.code()) == cause::locked.code;
      if (!locked || !(stopwatch.seconds() < seconds)) throw;
    }
  }
}

}  // namespace skymodel::io
