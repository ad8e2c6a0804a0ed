// What simt needs to know about programs, object files and cubins, read with libelf.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace simt::toolchain {

/// An ELF file in memory. Its members throw a Failure if it is cut short or damaged.
class ElfFile {
public:
    static bool has_magic_number(std::string_view content) { return content.starts_with("\177ELF"); }

    /// A Failure's message starts with `error_prefix`, such as "cannot start 'a.out'".
    ElfFile(std::string content, std::string error_prefix);
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;

    /// The bytes of the first section of that name, valid as long as this object is.
    std::optional<std::string_view> section(std::string_view name) const;

    /// The shared libraries that the dynamic section lists (DT_NEEDED).
    std::vector<std::string> needed_libraries() const;

    /// The names in the symbol table, by symbol index.
    std::vector<std::string> symbol_names() const;

private:
    struct Section;

    std::vector<Section> sections() const;
    std::string string_at(std::size_t table, std::size_t offset) const;
    [[noreturn]] void fail(const char* cause = nullptr) const;

    std::string content_;
    std::string error_prefix_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace simt::toolchain
