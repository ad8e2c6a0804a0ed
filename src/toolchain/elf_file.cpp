#include "toolchain/elf_file.hpp"

#include <fmt/core.h>
#include <gelf.h>

#include "support/failure.hpp"

namespace simt::toolchain {

struct ElfFile::Section {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
};

ElfFile::ElfFile(std::string content, std::string error_prefix)
    : content_(std::move(content)), error_prefix_(std::move(error_prefix)), elf_(nullptr, elf_end) {
    [[maybe_unused]] static const unsigned kLibraryVersion = elf_version(EV_CURRENT);  // libelf needs this call first.
    elf_.reset(elf_memory(content_.data(), content_.size()));
    GElf_Ehdr header;
    if (gelf_getehdr(elf_.get(), &header) == nullptr) fail("its header is not valid");
    // libelf reports no sections, and no error, if their table lies past the end of the file.
    if (header.e_shoff != 0 && header.e_shnum != 0 && sections().empty()) fail("it is cut short");
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
    for (const Section& section : sections()) {
        std::size_t names = 0;
        if (elf_getshdrstrndx(elf_.get(), &names) != 0) fail();
        if (names == SHN_UNDEF || string_at(names, section.header.sh_name) != name) continue;
        const Elf_Data* data = elf_rawdata(section.handle, nullptr);
        if (data == nullptr) fail();
        return data->d_buf == nullptr ? "" : std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
    }
    return std::nullopt;
}

std::vector<std::string> ElfFile::needed_libraries() const {
    std::vector<std::string> libraries;
    for (const Section& section : sections()) {
        if (section.header.sh_type != SHT_DYNAMIC) continue;
        Elf_Data* data = elf_getdata(section.handle, nullptr);
        if (data == nullptr) fail();
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr && entry.d_tag != DT_NULL; ++i) {
            if (entry.d_tag == DT_NEEDED) libraries.push_back(string_at(section.header.sh_link, entry.d_un.d_val));
        }
    }
    return libraries;
}

std::vector<std::string> ElfFile::symbol_names() const {
    std::vector<std::string> names;
    for (const Section& section : sections()) {
        if (section.header.sh_type != SHT_SYMTAB) continue;
        Elf_Data* data = elf_getdata(section.handle, nullptr);
        if (data == nullptr) fail();
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i)
            names.push_back(string_at(section.header.sh_link, symbol.st_name));
    }
    return names;
}

std::vector<ElfFile::Section> ElfFile::sections() const {
    std::vector<Section> sections;
    for (Elf_Scn* at = elf_nextscn(elf_.get(), nullptr); at != nullptr; at = elf_nextscn(elf_.get(), at)) {
        if (gelf_getshdr(at, &sections.emplace_back(Section{at}).header) == nullptr) fail();
    }
    return sections;
}

std::string ElfFile::string_at(std::size_t table, std::size_t offset) const {
    const char* text = elf_strptr(elf_.get(), table, offset);
    if (text == nullptr) fail();
    return text;
}

/// Without a `cause`, the message gives libelf's last error.
void ElfFile::fail(const char* cause) const {
    throw Failure(Failure::Kind::Usage, fmt::format("{}: it is a damaged ELF file ({})", error_prefix_,
                                                    cause != nullptr ? cause : elf_errmsg(-1)));
}

}  // namespace simt::toolchain
