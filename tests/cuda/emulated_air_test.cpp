// How `air` comes by a GPU. tests/compute/air_test.cpp has the kernel's own tests.

#include "commands/air/volume.hpp"
#include "cuda/cuda.hpp"
#include "engine/distributed.hpp"
#include "tests/cuda/emulated.hpp"

namespace skymodel::test {
namespace {

class AirOnGpus : public Emulated {
 protected:
  commands::Volume volume_on(const std::string& device, std::int64_t steps = 2) {
    return {weather, {device}, steps, io::one_rank(), warnings};
  }

  double delay_on(const std::string& device) {
    commands::Volume volume = volume_on(device);
    volume.step();
    volume.step();
    const auto ray = [](std::size_t) { return commands::Ray{10, 20, 1, 0.5}; };
    return volume.delays(1, ray, 1).front();
  }

  commands::Weather weather = {.grid = {5, 4, 2}, .cell = 500};
  Warnings warnings;
};

TEST_F(AirOnGpus, GivesTheDelaysOfTheCpuAfterATrial) {
  EXPECT_EQ(delay_on("cuda:1"), delay_on("cpu"));
  EXPECT_GT(launches_of("AirJob"), 2);
  EXPECT_EQ(machine.contexts, 0b10);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(AirOnGpus, ReportsEachCallThatFails) {
  const double want = delay_on("cpu");
  fail_each_call([&] { return std::abs(delay_on("cuda:1") / want - 1); });
}

TEST_F(AirOnGpus, TakesItsRanksOwnAndSaysIfOthersAreIdle) {
  set_local_rank({1, 2});
  EXPECT_EQ(volume_on("cuda").device(), "cuda:1");
  set_local_rank({});
  EXPECT_EQ(volume_on("cuda:0,1").device(), "cuda:0");
  EXPECT_THAT(list_of(warnings, &Warning::code), ElementsAre("no-effect"));
}

TEST_F(AirOnGpus, ChoosesOneThatIsFreeOnlyForALongRunOfALargeGrid) {
  emulation::restart({.taken_by_others = 0b01});
  EXPECT_EQ(volume_on("auto", huge).device(), "cpu");
  weather.grid = {64, 64, 16};
  EXPECT_EQ(volume_on("auto", 100).device(), "cpu");
  EXPECT_EQ(machine.contexts, 0);
  EXPECT_EQ(volume_on("auto", huge).device(), "cuda:1");
  EXPECT_THAT(list_of(warnings, &Warning::code), ElementsAre("gpu-unused"));
}

}  // namespace
}  // namespace skymodel::test
