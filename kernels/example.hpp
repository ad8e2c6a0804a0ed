// What the examples share: their input, and the check of their result.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

/// The same whole numbers from 0 to `limit - 1` on every run. Their sums are exact even as floats.
template <class T>
std::vector<T> random_values(std::size_t count, unsigned limit) {
    static std::minstd_rand generator;
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(generator() % limit);
    return values;
}

/// Prints the verdict, and ends the program if it is bad.
inline void check(const char* what, bool correct) {
    std::printf("%s: %s\n", what, correct ? "correct" : "WRONG");
    if (!correct) std::exit(EXIT_FAILURE);
}
