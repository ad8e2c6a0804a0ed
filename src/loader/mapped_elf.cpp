#include "loader/mapped_elf.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace simt::loader {
namespace {

constexpr Elf64_Half kVersionIndexMask = 0x7fff;

std::string_view string_at(std::string_view table, std::size_t offset) {
    const std::size_t end = table.find('\0', offset);
    return end == std::string_view::npos ? "" : std::string_view(table.data() + offset, end - offset);
}

}  // namespace

bool defines_function(const Elf64_Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
}

std::string_view SymbolTable::name(const Elf64_Sym& symbol) const { return string_at(names, symbol.st_name); }

const Elf64_Sym* SymbolTable::find_function(std::string_view function) const {
    const auto found = std::ranges::find_if(
        symbols, [&](const Elf64_Sym& symbol) { return defines_function(symbol) && name(symbol) == function; });
    return found == symbols.end() ? nullptr : &*found;
}

bool SymbolTable::imports(std::string_view function) const {
    return std::ranges::any_of(
        symbols, [&](const Elf64_Sym& symbol) { return symbol.st_shndx == SHN_UNDEF && name(symbol) == function; });
}

template <class T>
std::span<const T> MappedElf::array_at(std::size_t offset, std::size_t count) const {
    if (offset > file_.size() || count > (file_.size() - offset) / sizeof(T) || offset % alignof(T) != 0) return {};
    return {reinterpret_cast<const T*>(file_.data() + offset), count};
}

MappedElf::MappedElf(const char* path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    const auto size = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
    void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED) return;
    file_ = {static_cast<const char*>(bytes), size};
    if (size < sizeof header_ || std::memcmp(bytes, ELFMAG, SELFMAG) != 0 || file_[EI_CLASS] != ELFCLASS64) return;
    std::memcpy(&header_, bytes, sizeof header_);
    sections_ = array_at<Elf64_Shdr>(header_.e_shoff, header_.e_shnum);
}

MappedElf::~MappedElf() {
    if (!file_.empty()) munmap(const_cast<char*>(file_.data()), file_.size());
}

const Elf64_Shdr* MappedElf::section_of_type(Elf64_Word type) const {
    const auto found = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
    return found == sections_.end() ? nullptr : &*found;
}

std::string_view MappedElf::content(std::size_t section_index) const {
    if (section_index >= sections_.size()) return {};
    const auto bytes = array_at<char>(sections_[section_index].sh_offset, sections_[section_index].sh_size);
    return {bytes.data(), bytes.size()};
}

SymbolTable MappedElf::symbols(Elf64_Word type) const {
    const Elf64_Shdr* const table = section_of_type(type);
    if (table == nullptr) return {};
    return {array_at<Elf64_Sym>(table->sh_offset, table->sh_size / sizeof(Elf64_Sym)), content(table->sh_link),
            table->sh_addr};
}

std::span<const Elf64_Phdr> MappedElf::segments() const {
    return array_at<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
}

std::string_view MappedElf::section(std::string_view name) const {
    for (std::size_t i = 0; i < sections_.size(); ++i) {
        if (string_at(content(header_.e_shstrndx), sections_[i].sh_name) == name) return content(i);
    }
    return {};
}

/// Returns the library of the first needed version for which `is_match(library, version index)` holds, or "".
template <class Test>
std::string_view MappedElf::find_needed_version(Test is_match) const {
    const Elf64_Shdr* const table = section_of_type(SHT_GNU_verneed);
    if (table == nullptr) return {};
    for (std::size_t at = table->sh_offset;;) {
        const auto need = array_at<Elf64_Verneed>(at, 1);
        if (need.empty()) return {};
        const std::string_view library = string_at(content(table->sh_link), need[0].vn_file);
        for (std::size_t version_at = at + need[0].vn_aux, i = 0; i < need[0].vn_cnt; ++i) {
            const auto version = array_at<Elf64_Vernaux>(version_at, 1);
            if (version.empty()) break;
            if (is_match(library, version[0].vna_other & kVersionIndexMask)) return library;
            version_at += version[0].vna_next;
        }
        if (need[0].vn_next == 0) return {};
        at += need[0].vn_next;
    }
}

bool MappedElf::needs_version_from(bool (*is_match)(std::string_view library)) const {
    return !find_needed_version([&](std::string_view library, int /*version*/) { return is_match(library); }).empty();
}

std::string_view MappedElf::library_of_import(std::size_t index) const {
    const Elf64_Shdr* const table = section_of_type(SHT_GNU_versym);
    if (table == nullptr) return {};
    const auto versions = array_at<Elf64_Half>(table->sh_offset, table->sh_size / sizeof(Elf64_Half));
    if (index >= versions.size()) return {};
    return find_needed_version(
        [&](std::string_view /*library*/, int version) { return version == (versions[index] & kVersionIndexMask); });
}

}  // namespace simt::loader
