// Reads the symbols of a program or shared library in place. Every started process does this for each of its files,
// so it uses neither libelf nor the C++ library, which would take longer to load than a shell takes to start.
#pragma once

#include <elf.h>

#include <span>
#include <string_view>

namespace simt::loader {

struct SymbolTable {
    std::span<const Elf64_Sym> symbols;
    std::string_view names;
    Elf64_Addr address = 0;  ///< Where the table lies in a loaded object, relative to the object's base.

    /// The result ends with a null character, unless it is empty.
    std::string_view name(const Elf64_Sym& symbol) const;
    /// The function of that name that the file defines, or null.
    const Elf64_Sym* find_function(std::string_view function) const;
    bool imports(std::string_view function) const;
};

bool defines_function(const Elf64_Sym& symbol);

/// A file that cannot be read, and any part of one that is damaged, reads as empty.
class MappedElf {
public:
    explicit MappedElf(const char* path);
    MappedElf(const MappedElf&) = delete;
    MappedElf& operator=(const MappedElf&) = delete;
    ~MappedElf();

    /// `type` is SHT_SYMTAB or SHT_DYNSYM.
    SymbolTable symbols(Elf64_Word type) const;
    std::span<const Elf64_Phdr> segments() const;
    /// The bytes of the first section of that name.
    std::string_view section(std::string_view name) const;

    /// Whether the file needs a symbol version from a library for which `is_match` holds.
    bool needs_version_from(bool (*is_match)(std::string_view library)) const;
    /// The library from which the dynamic symbol at `index` needs a version, or "".
    std::string_view library_of_import(std::size_t index) const;

private:
    template <class T>
    std::span<const T> array_at(std::size_t offset, std::size_t count) const;
    template <class Test>
    std::string_view find_needed_version(Test is_match) const;
    const Elf64_Shdr* section_of_type(Elf64_Word type) const;
    std::string_view content(std::size_t section_index) const;

    std::string_view file_;
    Elf64_Ehdr header_{};
    std::span<const Elf64_Shdr> sections_;
};

}  // namespace simt::loader
