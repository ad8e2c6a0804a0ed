// libelf is not used here, because it needs the size of a file first, and a cubin in memory comes without one.
#include "ptx/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "ptx/image_bytes.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

/// It holds PTX and a zero byte. NVIDIA's linker joins the sections of its inputs, and that byte keeps them apart.
constexpr std::string_view kOwnSection = ".simt_ptx";
/// Relocatable code adds a number to this name, so that a linked cubin has one section for each unit.
constexpr std::string_view kDebugSection = ".nv_debug_ptx_txt";

struct Tables {
    Elf64_Ehdr header;
    std::vector<Elf64_Shdr> sections;
    u32 names = 0;  ///< The index of the section that holds the names of the others.
};

Tables read_tables(std::string_view elf) {
    Tables tables{read<Elf64_Ehdr>(elf)};
    const Elf64_Ehdr& header = tables.header;
    if (!is_elf(elf) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shoff < sizeof header) {
        fail_damaged("its ELF header is not valid");
    }
    // A count or an index that does not fit in the header is in the first section's entry.
    const auto first = read<Elf64_Shdr>(elf, header.e_shoff);
    const u64 count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
    tables.names = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link;
    if (tables.names == 0 || tables.names >= count || count > kMaxImageBytes)
        fail_damaged("its sections have no names");
    const std::string_view table = slice(elf, header.e_shoff, count * sizeof(Elf64_Shdr));
    tables.sections.resize(count);
    std::memcpy(tables.sections.data(), table.data(), table.size());
    return tables;
}

/// Relocatable cubins describe shared memory and the like with section types of NVIDIA's own, which have a size but no
/// bytes in the file. Only the standard types are therefore taken to have content.
std::string_view content_of(std::string_view elf, const Elf64_Shdr& section) {
    const bool has_bytes = section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOOS;
    return has_bytes ? slice(elf, section.sh_offset, section.sh_size) : "";
}

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Adds `bytes` at an offset that suits any table, and returns that offset.
u64 append(std::string& file, std::string_view bytes) {
    file.resize(align_up<u64>(file.size(), alignof(Elf64_Shdr)));
    file += bytes;
    return file.size() - bytes.size();
}

}  // namespace

bool is_elf(std::string_view image) { return image.starts_with(ELFMAG); }

bool is_cubin(std::string_view elf) { return read<Elf64_Ehdr>(elf).e_machine == EM_CUDA; }

u64 elf_size(std::string_view image) {
    const Tables tables = read_tables(image);
    const Elf64_Ehdr& header = tables.header;
    const std::string_view segments = slice(image, header.e_phoff, u64{header.e_phnum} * header.e_phentsize);
    u64 size = std::max(header.e_shoff + tables.sections.size() * sizeof(Elf64_Shdr), header.e_phoff + segments.size());
    for (const Elf64_Shdr& section : tables.sections) {
        if (!content_of(image, section).empty()) size = std::max(size, section.sh_offset + section.sh_size);
    }
    return size;
}

std::vector<ElfSection> elf_sections(std::string_view elf) {
    const Tables tables = read_tables(elf);
    const std::string_view names = content_of(elf, tables.sections[tables.names]);
    std::vector<ElfSection> sections;
    for (const Elf64_Shdr& section : tables.sections) {
        const std::size_t end = names.find('\0', section.sh_name);
        if (end == std::string_view::npos) fail_damaged("a section has no name");
        sections.push_back({names.substr(section.sh_name, end - section.sh_name), content_of(elf, section)});
    }
    return sections;
}

std::vector<std::string> ptx_in_cubin(std::string_view cubin) {
    const std::vector<ElfSection> sections = elf_sections(cubin);
    std::vector<std::string> units;
    if (const auto own = std::ranges::find(sections, kOwnSection, &ElfSection::name); own != sections.end()) {
        for (const std::string_view unit : split(own->content, '\0')) units.push_back(copy_text(unit));
        if (!units.empty()) return units;
    }
    u64 total = 0;
    for (const auto& [name, content] : sections) {
        if (!name.starts_with(kDebugSection)) continue;
        if ((total += content.size()) > cubin.size()) fail_damaged("its sections overlap");
        // Each line ends with a zero byte.
        std::ranges::replace(units.emplace_back(copy_text(content)), '\0', '\n');
    }
    return units;
}

std::string with_ptx(std::string_view cubin, std::string_view ptx) {
    auto [header, sections, names] = read_tables(cubin);
    if (!is_cubin(cubin)) fail_damaged("it is not a cubin");
    const std::vector<ElfSection> named = elf_sections(cubin);
    const auto own = static_cast<u64>(std::ranges::find(named, kOwnSection, &ElfSection::name) - named.begin());

    // Nothing moves and no index changes. What grows is written again at the end.
    std::string file(cubin);
    if (own == sections.size()) {
        std::string text(named[names].content);
        sections.push_back({.sh_name = static_cast<u32>(text.size()), .sh_type = SHT_PROGBITS, .sh_addralign = 1});
        text.append(kOwnSection) += '\0';
        sections[names].sh_offset = append(file, text);
        sections[names].sh_size = text.size();
    }
    sections[own].sh_offset = append(file, ptx);
    file += '\0';
    sections[own].sh_size = ptx.size() + 1;
    const bool count_fits = sections.size() < SHN_LORESERVE;
    header.e_shnum = count_fits ? static_cast<u16>(sections.size()) : 0;
    sections[0].sh_size = count_fits ? 0 : sections.size();
    header.e_shoff =
        append(file, {reinterpret_cast<const char*>(sections.data()), sections.size() * sizeof(Elf64_Shdr)});
    return file.replace(0, sizeof header, bytes_of(header));
}

std::string cubin_of(std::string_view ptx) {
    constexpr std::array kNames = std::to_array("\0.shstrtab");
    const std::array<Elf64_Shdr, 2> sections{{{},
                                              {.sh_name = 1,
                                               .sh_type = SHT_STRTAB,
                                               .sh_offset = sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Shdr),
                                               .sh_size = kNames.size()}}};
    const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_EXEC,
                            .e_machine = EM_CUDA,
                            .e_version = EV_CURRENT,
                            .e_shoff = sizeof(Elf64_Ehdr),
                            .e_ehsize = sizeof(Elf64_Ehdr),
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = 2,
                            .e_shstrndx = 1};
    return with_ptx(std::string(bytes_of(header)).append(bytes_of(sections)).append(bytes_of(kNames)), ptx);
}

}  // namespace simt::ptx
