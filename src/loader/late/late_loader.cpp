// libsimt_late_loader.so does the audit library's work in a process that started without it, for `import simt`.
//
// The dynamic linker takes no audit library once a process runs, so this uses two of its ordinary rules:
// - A library that is already loaded satisfies any later request for its soname. python/simt/attach.py loads ours.
// - dlopen() maps all of its objects before it relocates any, and a relocation against an indirect function calls that
//   function's resolver. The C start-up files give every shared object a relocation against `__gmon_start__`, the
//   profiler's optional hook. Its resolver therefore sees new objects before they are bound and initialised.
#include <link.h>

#include "loader/audit/redirect.hpp"
#include "loader/nvidia_libraries.hpp"

namespace simt::loader {
namespace {

/// How many objects the process had ever loaded at the last look. It is 0 until simt_start_redirecting().
unsigned long long loads_seen = 0;

template <class Visit>
void for_each_object(Visit visit) {
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t /*size*/, void* visitor) {
            (*static_cast<Visit*>(visitor))(*object);
            return 0;
        },
        &visit);
}

struct ObjectCounts {
    unsigned long long present = 0;
    unsigned long long ever_loaded = 0;
};

ObjectCounts count_objects() {
    ObjectCounts counts;
    for_each_object([&](const dl_phdr_info& object) { counts = {counts.present + 1, object.dlpi_adds}; });
    return counts;
}

/// New objects are the last in the list. After a failed dlopen() a few are visited twice, which changes nothing.
void redirect_new_objects() {
    const ObjectCounts counts = count_objects();
    const unsigned long long added = counts.ever_loaded - loads_seen;
    loads_seen = counts.ever_loaded;
    for_each_object([&, remaining = counts.present](const dl_phdr_info& object) mutable {
        if (remaining-- <= added) redirect_functions(object.dlpi_name, object.dlpi_addr);
    });
}

}  // namespace
}  // namespace simt::loader

using namespace simt::loader;

extern "C" {

/// The dynamic linker holds its lock here. The first call comes while this library itself is being relocated.
[[gnu::visibility("hidden")]] void (*simt_resolve_profiler_hook())() {
    if (loads_seen != 0) redirect_new_objects();
    return nullptr;  // The object then skips the hook, as it does when nothing defines it.
}

#pragma GCC visibility push(default)

[[gnu::ifunc("simt_resolve_profiler_hook")]] void __gmon_start__();

/// The path of a loaded library that simt would have had to replace or wrap, or null.
const char* simt_find_nvidia_library() {
    const char* found = nullptr;
    for_each_object([&](const dl_phdr_info& object) {
        const NvidiaLibrary* const library = library_of_file(object.dlpi_name);
        if (library != nullptr && library->replacement != nullptr) found = object.dlpi_name;
    });
    return found;
}

/// Redirects every object that is loaded from now on, provided that this library is in the global scope.
void simt_start_redirecting() { loads_seen = count_objects().ever_loaded; }

#pragma GCC visibility pop
}
