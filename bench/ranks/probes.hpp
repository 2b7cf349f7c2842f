#pragma once

#include <functional>
#include <string>

// Measurements that every rank makes together. Each returns a JSON object, in seconds.

namespace skymodel::bench {

struct Place {
  int rank = 0;
  int ranks = 1;
};

/// The slowest rank's time for one of `repeats` calls, in the best of five trials.
double time_together(int repeats, const std::function<void()>& work);

/// Between the first rank and the last.
std::string time_ping_pong(Place place);

/// A broadcast, and an all-to-all in which each rank holds as many bytes.
std::string time_collectives(Place place);

/// Each way to transform `planes` planes of `side` squared complex floats. Throws if one errs.
std::string time_transforms(Place place, int side, int planes);

}  // namespace skymodel::bench
