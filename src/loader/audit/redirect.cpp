#include "loader/audit/redirect.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "loader/audit/installation.hpp"
#include "loader/audit/thunks.hpp"
#include "loader/mapped_elf.hpp"
#include "loader/static_runtime.hpp"

namespace simt::loader {
namespace {

struct Object {
    const MappedElf& file;
    Elf64_Addr base;

    /// Calls `edit` while the segment that holds `address` is writable. If the system forbids that, nothing changes.
    template <class Edit>
    void edit_segment(Elf64_Addr address, Edit edit) const {
        for (const Elf64_Phdr& segment : file.segments()) {
            if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_memsz) continue;
            const Elf64_Addr into_page = segment.p_vaddr % getpagesize();
            void* const start = std::bit_cast<void*>(base + segment.p_vaddr - into_page);
            if (mprotect(start, into_page + segment.p_memsz, PROT_READ | PROT_WRITE) != 0) return;
            edit();
            mprotect(start, into_page + segment.p_memsz,
                     PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0));
        }
    }
};

/// Makes dynamic symbols resolve to thunks. `function_of` gives no library for one that is to stay.
template <class Choose>
void redirect_symbols(const Object& object, Choose function_of) {
    const SymbolTable table = object.file.symbols(SHT_DYNSYM);
    const std::size_t bytes = table.symbols.size() * kThunkBytes;
    void* const code = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED) return;
    auto thunk = std::bit_cast<Elf64_Addr>(code);
    object.edit_segment(table.address, [&] {
        for (std::size_t i = 0; i < table.symbols.size(); ++i) {
            const Function function = function_of(i, table.symbols[i], table.name(table.symbols[i]));
            if (function.library == nullptr) continue;
            write_thunk(std::bit_cast<void*>(thunk), function);
            Elf64_Sym& loaded = std::bit_cast<Elf64_Sym*>(object.base + table.address)[i];
            loaded.st_value = thunk - object.base;
            // The dynamic linker takes a hidden symbol's value as it is, and searches no library for it.
            if (loaded.st_shndx == SHN_UNDEF) loaded.st_other = STV_HIDDEN;
            thunk += kThunkBytes;
        }
    });
    mprotect(code, bytes, PROT_READ | PROT_EXEC);
}

/// In one of NVIDIA's own libraries, which its users find by linking or by dlsym().
void redirect_exports(const Object& object, const NvidiaLibrary& library) {
    redirect_symbols(object, [&](std::size_t /*index*/, const Elf64_Sym& symbol, std::string_view name) -> Function {
        if (!defines_function(symbol) || library_of_function(name) != &library) return {};
        if (library.treatment == Treatment::Wrapped) {
            return {.name = name,
                    .library = &library,
                    .original = std::bit_cast<void*>(object.base + symbol.st_value),
                    .copy = std::bit_cast<void*>(object.base)};
        }
        return needs_no_gpu(name) ? Function{} : Function{name, &library};
    });
}

/// Whether simt's replacement for the file may lack some of its functions.
bool is_partly_replaced(std::string_view file) {
    const NvidiaLibrary* const library = library_of_file(file);
    return library != nullptr && library->treatment == Treatment::Replaced && library->lacks_functions();
}

/// Otherwise the object could not be loaded if it names one function that a replacement lacks, even if none calls it.
void redirect_imports(const Object& object) {
    redirect_symbols(object, [&](std::size_t index, const Elf64_Sym& symbol, std::string_view name) -> Function {
        if (symbol.st_shndx != SHN_UNDEF) return {};
        const std::string_view file = object.file.library_of_import(index);
        return is_partly_replaced(file) ? Function{name, library_of_file(file)} : Function{};
    });
}

/// Calls to a static runtime go through no table, so each of its public functions is overwritten with a thunk.
void redirect_static_runtime(const Object& object, const StaticRuntime& runtime) {
    const MappedElf libsimt(InstalledFile(kRuntimeLibrary).path());
    const SymbolTable ours = libsimt.symbols(SHT_DYNSYM);
    const NvidiaLibrary* const cudart = library_named("cudart");
    object.edit_segment(runtime.symbols.find_function("__cudaRegisterFatBinary")->st_value, [&] {
        for (const Elf64_Sym& symbol : runtime.symbols.symbols) {
            // A few of the functions are shorter than a thunk, but are padded to its alignment.
            const bool has_room = symbol.st_size >= kThunkBytes || symbol.st_value % kThunkBytes == 0;
            if (!defines_function(symbol) || !has_room) continue;
            const std::string_view name = runtime.symbols.name(symbol);
            // The program's own functions may have the same prefix.
            if (library_of_function(name) != cudart || ours.find_function(name) == nullptr) continue;
            write_thunk(std::bit_cast<void*>(object.base + symbol.st_value), {name, cudart, runtime.symbol_version});
        }
    });
}

}  // namespace

void redirect_functions(const char* name, Elf64_Addr base) {
    const char* const path = *name == '\0' ? "/proc/self/exe" : name;
    if (file_name(path).starts_with("libsimt")) return;
    const MappedElf file(path);
    const Object object{file, base};
    if (file.needs_version_from(is_partly_replaced)) redirect_imports(object);
    if (const StaticRuntime runtime = find_static_runtime(file); !runtime.symbols.symbols.empty())
        redirect_static_runtime(object, runtime);
    // A replaced library gets here too, if it is of a release whose soname simt does not know.
    const NvidiaLibrary* const library = library_of_file(path);
    if (library != nullptr && (library->treatment == Treatment::Wrapped || library->treatment == Treatment::Refused ||
                               is_partly_replaced(path)))
        redirect_exports(object, *library);
}

}  // namespace simt::loader
