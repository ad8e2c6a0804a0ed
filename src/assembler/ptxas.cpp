#include "assembler/ptxas.hpp"

#include <fmt/core.h>

#include <csignal>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/cache/cache.hpp"
#include "toolchain/cache/digest.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/launch/process.hpp"
#include "toolchain/workspace.hpp"

namespace simt::toolchain {
namespace {

/// Removes a `T` from the front of `bytes` and returns it. Missing bytes read as zero.
template <class T>
T take(std::string_view& bytes) {
    T value{};
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
}

/// A cubin's `.nv.info` section is a list of attributes. Each has a format byte, a kind byte and a 16-bit field, which
/// in one format is the size of a payload that follows.
std::optional<u32> registers_in_cubin(const ElfFile& cubin, const std::string& kernel) {
    constexpr u8 kFormatWithPayload = 4;
    constexpr u8 kRegisterCount = 0x2f;  // Its payload is a symbol's index, then the count.
    const std::vector<std::string> symbols = cubin.symbol_names();
    for (std::string_view rest = cubin.section(".nv.info").value_or(""); !rest.empty();) {
        const auto format = take<u8>(rest);
        const auto kind = take<u8>(rest);
        const auto size = take<u16>(rest);
        std::string_view payload = rest.substr(0, format == kFormatWithPayload ? size : 0);
        rest.remove_prefix(payload.size());
        const auto symbol = take<u32>(payload);
        if (kind == kRegisterCount && symbol < symbols.size() && symbols[symbol] == kernel) return take<u32>(payload);
    }
    return std::nullopt;
}

/// Replaces the name in each `.file` directive, because ptxas rejects some names that compilers write.
std::string with_plain_file_names(std::string_view ptx) {
    std::string text;
    for (const std::string_view line : split(ptx, '\n')) {
        const std::size_t start = line.find_first_not_of(" \t");
        const bool names_file = start != std::string_view::npos && line.substr(start).starts_with(".file");
        (text += names_file ? fmt::format("{}\"file\"", line.substr(0, line.find('"'))) : line) += '\n';
    }
    return text;
}

}  // namespace

std::optional<u32> assembled_registers(std::string_view ptx, const std::string& kernel, u32 architecture) try {
    const std::string assembler = find_on_path("ptxas");
    if (assembler.empty()) return std::nullopt;
    const std::string target = fmt::format("-arch=sm_{}", architecture);
    const Cache cache(Cache::default_folder());
    const std::string key = Digest().add_program(assembler).add(target).add(kernel).add(ptx).text();
    std::optional<std::string> answer = cache.load(key);
    if (!answer) {
        const Workspace workspace;
        const std::string input = workspace.path() + "/unit.ptx";
        const std::string output = workspace.path() + "/unit.cubin";
        replace_file(input, with_plain_file_names(ptx));
        const bool succeeded = run_tool({{assembler, target, "--entry", kernel, input, "-o", output}}).succeeded;
        answer = std::to_string(
            succeeded ? registers_in_cubin(ElfFile(read_file(output), "cannot read the cubin"), kernel).value_or(0)
                      : 0);
        cache.store(key, *answer);
    }
    const auto count = static_cast<u32>(std::stoul(*answer));
    return count > 0 ? std::optional(count) : std::nullopt;
} catch (const Failure&) {
    return std::nullopt;
} catch (const Interrupted& interruption) {
    std::raise(interruption.signal);  // This code runs inside the user's program, so pass the signal on to it.
    return std::nullopt;
}

}  // namespace simt::toolchain
