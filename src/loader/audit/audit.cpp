// libsimt_loader.so, which the dynamic linker consults as it loads a program: see rtld-audit(7). Unlike LD_PRELOAD,
// this also catches a library that is opened by its path, and loads nothing of CUDA's into a program that does not use
// it.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <optional>

#include "loader/audit/installation.hpp"
#include "loader/audit/python_path.hpp"
#include "loader/audit/redirect.hpp"
#include "loader/hooks.hpp"
#include "loader/nvidia_libraries.hpp"

using namespace simt::loader;

namespace {

/// The path of `name` in a folder of simt's, or null if it is not there. The next call overwrites it.
char* find_installed(std::string_view name, const char* subfolder) {
    static constinit std::optional<InstalledFile> file;  // The dynamic linker holds its lock here.
    file.emplace(name, subfolder);
    return access(file->path(), F_OK) == 0 ? const_cast<char*>(file->path()) : nullptr;
}

/// A process has two loaders if it is linked with one and started by a verb, or if one verb starts another. The second
/// is then asked about the first one's answer, which lies in that loader's memory.
bool is_answer_of_a_loader(const char* name) {
    Dl_info object;
    return dladdr(name, &object) != 0 && file_name(object.dli_fname) == "libsimt_loader.so";
}

}  // namespace

[[gnu::visibility("default")]] unsigned la_version(unsigned /*version*/) {
    restore_python_path();
    return 1;  // The first version of the interface has all that is used here.
}

[[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
    char* ours = nullptr;
    if (flag == LA_SER_ORIG) {
        const std::string_view wanted = name;
        // The search goes on with the new name, and does not come here with LA_SER_ORIG again.
        if (wanted == kNvidiaDriverAlias) return const_cast<char*>("libcuda.so.1");
        if (library_of_file(wanted) != nullptr && !is_answer_of_a_loader(name))
            ours = find_installed(file_name(wanted), "simt/");
        // A program that `simt cc` linked may have been moved away from its simt.
        if (wanted.starts_with("libsimt")) ours = find_installed(wanted, "");
    }
    return ours != nullptr ? ours : const_cast<char*>(name);
}

// Thunks are machine code. On other hosts, the loader only substitutes libraries.
#ifdef __x86_64__
[[gnu::visibility("default")]] unsigned la_objopen(link_map* map, Lmid_t lmid, uintptr_t* /*cookie*/) {
    if (lmid == LM_ID_BASE) redirect_functions(map->l_name, map->l_addr);
    return 0;
}
#endif
