#include "assembler/ptxas.hpp"

#include <fmt/core.h>

#include <csignal>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/cache/cache.hpp"
#include "toolchain/cache/digest.hpp"
#include "toolchain/elf.hpp"
#include "toolchain/launch/process.hpp"
#include "toolchain/workspace.hpp"

namespace simt::toolchain {
namespace {

/// A cubin's `.nv.info` is a list of attributes: a format, a kind, a size or small value, then that many bytes.
std::optional<u32> registers_in_cubin(std::string_view cubin, const std::string& kernel) {
    constexpr u8 kSizedFormat = 4;
    constexpr u8 kRegisterCount = 0x2f;  // A symbol's index, then the count.
    const auto header = read_at<Elf64_Ehdr>(cubin, 0);
    for (u64 index = 0; index < header.e_shnum; ++index) {
        const Elf64_Shdr info = section_of(cubin, index);
        if (name_in(cubin, header.e_shstrndx, info.sh_name) != ".nv.info") continue;
        const Elf64_Shdr symbols = section_of(cubin, info.sh_link);
        for (u64 at = info.sh_offset; at < std::min<u64>(info.sh_offset + info.sh_size, cubin.size());) {
            const auto symbol =
                read_at<Elf64_Sym>(cubin, symbols.sh_offset + read_at<u32>(cubin, at + 4) * sizeof(Elf64_Sym));
            if (read_at<u8>(cubin, at + 1) == kRegisterCount &&
                name_in(cubin, symbols.sh_link, symbol.st_name) == kernel)
                return read_at<u32>(cubin, at + 8);
            at += 4 + (read_at<u8>(cubin, at) == kSizedFormat ? read_at<u16>(cubin, at + 2) : 0);
        }
    }
    return std::nullopt;
}

/// The assembler refuses some file names that the compiler writes.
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
        answer = std::to_string(succeeded ? registers_in_cubin(read_file(output), kernel).value_or(0) : 0);
        cache.store(key, *answer);
    }
    const auto count = static_cast<u32>(std::stoul(*answer));
    return count > 0 ? std::optional(count) : std::nullopt;
} catch (const Failure&) {
    return std::nullopt;
} catch (const Interrupted& interruption) {
    std::raise(interruption.signal);  // It was meant for the program.
    return std::nullopt;
}

}  // namespace simt::toolchain
