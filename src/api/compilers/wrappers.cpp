#include "api/compilers/wrappers.hpp"

#include <algorithm>
#include <atomic>

#include "loader/hooks.hpp"

namespace simt::compilers {
namespace {

std::atomic<void* (*)(const char*)> find_original = nullptr;

/// nvJitLink's header turns a call of nvJitLinkCreate into one of `__nvJitLinkCreate_13_0`, and so on.
std::string_view without_version(std::string_view name) {
    if (!name.starts_with("__nvJitLink")) return name;
    name.remove_prefix(2);
    return name.substr(0, name.find('_'));
}

}  // namespace

void* original_function(const std::string& name) {
    void* const plain = find_original.load()(name.c_str());
    // The first releases of nvJitLink have only versioned names.
    return plain != nullptr ? plain : find_original.load()(("__" + name + "_12_0").c_str());
}

std::string original_output(const std::string& getter, Handle handle) {
    std::size_t size = 0;
    if (call_original(getter + "Size", handle, &size) != kSuccess || size == 0) return {};
    std::string output(size, '\0');
    return call_original(getter, handle, output.data()) == kSuccess ? output : std::string();
}

Status answer_size(const std::string& getter, Handle handle, const std::string& output, std::size_t* size) {
    if (output.empty() || size == nullptr) return call_original(getter + "Size", handle, size);
    *size = output.size();
    return kSuccess;
}

Status answer_content(const std::string& getter, Handle handle, const std::string& output, char* buffer) {
    if (output.empty() || buffer == nullptr) return call_original(getter, handle, buffer);
    std::ranges::copy(output, buffer);
    return kSuccess;
}

}  // namespace simt::compilers

void* simt_wrap_function(const char* name, void* (*original)(const char*)) {
    using namespace simt::compilers;
    find_original = original;
    void* const wrapper = nvrtc_wrapper(name);
    return wrapper != nullptr ? wrapper : nvjitlink_wrapper(without_version(name));
}
