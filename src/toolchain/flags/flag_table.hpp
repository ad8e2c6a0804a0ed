// What the parser of nvcc's command line shares with its table of flags.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "support/failure.hpp"
#include "toolchain/flags/flags.hpp"

namespace simt::toolchain::flag_table {

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::find(choices.begin(), choices.end(), text) != choices.end();
}

/// What has been parsed so far, and the flag that is being applied.
struct Parse {
    Flags flags;
    Arguments inputs;
    std::optional<Language> language;
    bool forwards_unknown = false;
    int options_files = 0;
    // --use_fast_math sets only the defaults of these options, so an explicit flag wins wherever it appears.
    std::optional<bool> flush_to_zero, precise_division, precise_square_root;

    std::string flag;
    std::string value;

    [[noreturn]] void expected(const char* what) const {
        throw Failure(Failure::Kind::Usage, fmt::format("{}: expected {}, not '{}'", flag, what, value));
    }

    bool is(std::initializer_list<std::string_view> choices) const { return is_one_of(value, choices); }

    bool boolean() const {
        if (!is({"true", "false", "1", "0"})) expected("true or false");
        return is({"true", "1"});
    }
};

/// A `Value` is written as `-I dir` or `-I=dir`. An `AttachedValue` may also be written as `-Idir`.
enum class Takes { Nothing, Value, AttachedValue };

struct Row {
    std::string_view long_name;
    std::string_view short_name;
    Takes takes;
    void (*apply)(Parse&);
};

std::span<const Row> rows();

void parse_arguments(Parse& parse, const Arguments& arguments);

}  // namespace simt::toolchain::flag_table
