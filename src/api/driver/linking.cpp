// Linking device code while the program runs.
#include "api/common/jit_options.hpp"
#include "api/driver/entry.hpp"
#include "runtime/objects.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

struct LinkState {
    ImageLinker linker;
    api::JitOptions options;
    std::string image;  ///< The program reads it in place, until it destroys the state.
};

SharedMap<CUlinkState, std::shared_ptr<LinkState>>& link_states() {
    static SharedMap<CUlinkState, std::shared_ptr<LinkState>> states;
    return states;
}

std::shared_ptr<LinkState> find_link_state(CUlinkState handle) {
    const auto state = link_states().find(handle);
    if (!state) throw Misuse(ErrorCode::InvalidHandle, "the link state was never created, or has been destroyed");
    return *state;
}

/// The linker tells the type of an input from its bytes, so `type` is only checked.
template <class Add>
void add_input(CUlinkState handle, CUjitInputType type, const api::JitOptions& options, Add add) {
    const std::shared_ptr<LinkState> state = find_link_state(handle);
    require(type >= 0 && type < CU_JIT_NUM_INPUT_TYPES);
    if (type == CU_JIT_INPUT_NVVM)
        throw Failure(Failure::Kind::Unsupported, "simt cannot link NVVM IR; link it with nvJitLink instead");
    state->options.run([&] { options.run([&] { add(state->linker); }); });
}

}  // namespace

CUresult cuLinkCreate_v2(unsigned count, CUjit_option* options, void** values, CUlinkState* handle) {
    return context_call([&](Context& context) {
        require(handle != nullptr);
        LinkState state{ImageLinker(context.device().capability()), api::JitOptions(count, options, values)};
        *handle = std::bit_cast<CUlinkState>(context.objects().new_id<u64>());
        link_states().set(*handle, std::make_shared<LinkState>(std::move(state)));
    });
}

CUresult cuLinkAddData_v2(CUlinkState handle, CUjitInputType type, void* data, size_t bytes, const char* name,
                          unsigned count, CUjit_option* options, void** values) {
    return driver_call([&](Context&) {
        require(data != nullptr && bytes > 0);
        add_input(handle, type, {count, options, values}, [&](ImageLinker& linker) {
            linker.add({static_cast<const char*>(data), bytes}, name != nullptr ? name : "an unnamed input");
        });
    });
}

CUresult cuLinkAddFile_v2(CUlinkState handle, CUjitInputType type, const char* path, unsigned count,
                          CUjit_option* options, void** values) {
    return driver_call([&](Context&) {
        require(path != nullptr);
        add_input(handle, type, {count, options, values}, [&](ImageLinker& linker) { linker.add_file(path); });
    });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
    return driver_call([&](Context&) {
        const std::shared_ptr<LinkState> state = find_link_state(handle);
        require(image != nullptr);
        state->options.run([&] { state->image = state->linker.link(); });
        *image = state->image.data();
        if (bytes != nullptr) *bytes = state->image.size();
    });
}

CUresult cuLinkDestroy(CUlinkState handle) {
    return driver_call([&](Context&) {
        find_link_state(handle);
        link_states().erase(handle);
    });
}
