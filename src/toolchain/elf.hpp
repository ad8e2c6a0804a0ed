// Reading an ELF file that may be cut short or damaged.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "support/types.hpp"

namespace simt::toolchain {

/// Zeros if it lies outside the file.
template <class T>
T read_at(std::string_view file, u64 offset) {
    T value{};
    if (offset <= file.size() && sizeof value <= file.size() - offset) {
        std::memcpy(&value, file.data() + offset, sizeof value);
    }
    return value;
}

inline std::string_view string_at(std::string_view file, u64 offset) {
    const std::string_view rest = file.substr(std::min<u64>(offset, file.size()));
    return rest.substr(0, rest.find('\0'));
}

inline Elf64_Shdr section_of(std::string_view file, u64 index) {
    return read_at<Elf64_Shdr>(file, read_at<Elf64_Ehdr>(file, 0).e_shoff + index * sizeof(Elf64_Shdr));
}

/// From the string table that section `table` holds.
inline std::string_view name_in(std::string_view file, u64 table, u64 offset) {
    return string_at(file, section_of(file, table).sh_offset + offset);
}

}  // namespace simt::toolchain
