#include "assembler/ptxas.hpp"

#include <fmt/core.h>

#include <csignal>
#include <sstream>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "toolchain/cache/cache.hpp"
#include "toolchain/cache/digest.hpp"
#include "toolchain/compilers/toolkit_programs.hpp"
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

/// Assembles the kernel. Returns `read(cubin's path, ptxas's messages)`, which it keeps in the cache, or nothing.
template <class Read>
std::optional<std::string> ask_ptxas(const PtxasInput& input, Arguments flags, Read read) try {
    const Arguments found = find_toolkit_programs("ptxas");
    if (found.empty()) return std::nullopt;
    const std::string& assembler = found.front();
    append(flags, {"-arch=" + input.architecture, "--entry", input.kernel});
    Digest digest;
    digest.add_program(assembler).add(input.ptx);
    for (const std::string& flag : flags) digest.add(flag);
    const Cache cache(Cache::default_folder());
    const std::string key = digest.text();
    std::optional<std::string> answer = cache.load(key);
    if (!answer) {
        const Workspace workspace;
        const std::string source = workspace.path() + "/unit.ptx";
        const std::string cubin = workspace.path() + "/unit.cubin";
        replace_file(source, with_plain_file_names(input.ptx));
        Command command{{assembler, source, "-o", cubin}};
        append(command.arguments, flags);
        log::debug("running " + assembler);
        const ToolResult result = run_tool(command);
        answer = result.succeeded ? read(cubin, result.err) : std::string();
        cache.store(key, *answer);
    }
    return answer->empty() ? std::nullopt : answer;
} catch (const Failure&) {
    return std::nullopt;
} catch (const Interrupted& interruption) {
    std::raise(interruption.signal);  // This code runs inside the user's program, so pass the signal on to it.
    return std::nullopt;
}

}  // namespace

std::optional<u32> assembled_registers(const PtxasInput& input) {
    const auto answer = ask_ptxas(input, {}, [&](const std::string& cubin, const std::string& /*messages*/) {
        const auto count = registers_in_cubin(ElfFile(read_file(cubin), "cannot read the cubin"), input.kernel);
        return count ? std::to_string(*count) : std::string();
    });
    return answer ? std::optional(static_cast<u32>(std::stoul(*answer))) : std::nullopt;
}

std::optional<std::map<std::string, u32>> assembled_frames(const PtxasInput& input, bool is_debug,
                                                           bool is_relocatable) {
    Arguments flags{"--verbose"};
    if (is_debug) append(flags, {"--device-debug", "--dont-merge-basicblocks", "--return-at-end"});
    if (is_relocatable) flags.emplace_back("--compile-only");
    const auto messages =
        ask_ptxas(input, flags, [](const std::string& /*cubin*/, const std::string& text) { return text; });
    if (!messages) return std::nullopt;
    // The cubin does not hold each function's own size. The messages say "Function properties for NAME", and then
    // "N bytes stack frame".
    constexpr std::string_view kHeading = "Function properties for ";
    std::map<std::string, u32> frames;
    std::istringstream lines(*messages);
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t at = line.find(kHeading); at != std::string::npos)
            lines >> frames[line.substr(at + kHeading.size())];
    }
    return frames;
}

}  // namespace simt::toolchain
