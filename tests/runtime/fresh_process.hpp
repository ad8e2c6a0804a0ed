// For tests of what a whole process prints, from its start to its end.
#pragma once

#include <gmock/gmock.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <cstdlib>

inline void join_stdout_to_stderr() {
    __fpurge(stdout);  // Drop what GoogleTest has buffered.
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

/// Runs the statements and exits.
#define EXPECT_PRINTS(matcher, ...)                                                \
    EXPECT_EXIT((                                                                  \
                    join_stdout_to_stderr(), [] { __VA_ARGS__; }(), std::exit(0)), \
                testing::ExitedWithCode(0), matcher)

class FreshProcess : public testing::Test {
protected:
    void SetUp() override { testing::GTEST_FLAG(death_test_style) = "threadsafe"; }
};
