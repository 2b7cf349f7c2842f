#include "mpi/row_partition.hpp"

#include <gmock/gmock.h>

namespace skymodel::mpi {
namespace {

/// First row, count and rank.
std::vector<std::array<std::size_t, 3>> listed(const RowPartition& partition) {
  std::vector<std::array<std::size_t, 3>> list;
  for (const auto& [rows, rank] : partition.assignments()) {
    list.push_back({rows.first, rows.count, static_cast<std::size_t>(rank)});
  }
  return list;
}

TEST(RowPartition, RanksGetEqualCostsAndNotEqualRows) {
  RowPartition partition({0.5, 0.5}, 200, 1, SIZE_MAX);
  partition.add(80, 1);
  partition.add(12, 10);
  EXPECT_EQ(listed(partition), decltype(listed(partition))({{0, 82, 0}, {82, 10, 1}}));
}

TEST(RowPartition, EachRoundIsSharedAndNoAssignmentIsTooLarge) {
  RowPartition partition({0.25, 0, 0.75}, 40, 2, 10);
  partition.add(40, 1);
  EXPECT_EQ(listed(partition),
            decltype(listed(partition))(
                {{0, 5, 0}, {5, 10, 2}, {15, 5, 2}, {20, 5, 0}, {25, 10, 2}, {35, 5, 2}}));
}

TEST(RowPartition, AllFinishTogether) {
  using testing::DoubleEq, testing::Pointwise;
  EXPECT_THAT(shares_for({10, 10, 5}, 0), Pointwise(DoubleEq(), {0.25, 0.25, 0.5}));
  EXPECT_THAT(shares_for({10, 10}, 2), Pointwise(DoubleEq(), {0.4, 0.6}));
  EXPECT_THAT(shares_for({10, 10, 10}, 6), Pointwise(DoubleEq(), {0.0, 0.5, 0.5}));
}

}  // namespace
}  // namespace skymodel::mpi
