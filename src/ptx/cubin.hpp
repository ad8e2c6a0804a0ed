// Cubins, which are ELF files of GPU machine code, and the PTX that they can carry. Its functions throw a DamagedImage.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/types.hpp"

namespace simt::ptx {

bool is_elf(std::string_view image);
/// Whether an ELF file is for a GPU and not for the host.
bool is_cubin(std::string_view elf);
/// The size of the ELF file at the start of `image`.
u64 elf_size(std::string_view image);

struct ElfSection {
    std::string_view name;
    std::string_view content;
};

std::vector<ElfSection> elf_sections(std::string_view elf);

/// The PTX of each translation unit in the cubin, from our own section or else from those that ptxas writes under
/// `-lineinfo`. The latter have no source lines.
std::vector<std::string> ptx_in_cubin(std::string_view cubin);

/// The cubin with `ptx` in our own section. It stays valid for NVIDIA's driver and tools.
std::string with_ptx(std::string_view cubin, std::string_view ptx);

/// A cubin that carries `ptx` and has no machine code.
std::string cubin_of(std::string_view ptx);

}  // namespace simt::ptx
