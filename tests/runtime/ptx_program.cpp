#include "ptx_program.hpp"

#include <deque>

#include "api/cudart/compiler_hooks.hpp"

const void* register_kernel(const char* name, const std::string& code) {
    struct Unit {
        std::string text;
        struct {
            int magic = 0x466243b1;
            int version = 1;
            const char* data = nullptr;
            void* unused = nullptr;
        } wrapper;
    };
    static auto& units = *new std::deque<Unit>;  // Kernels are launched from static destructors too.
    Unit& unit = units.emplace_back();
    unit.text = ".version 8.0\n.target sm_90\n.address_size 64\n" + code;
    unit.wrapper.data = unit.text.c_str();
    void** binary = __cudaRegisterFatBinary(&unit.wrapper);
    __cudaRegisterFunction(binary, unit.wrapper.data, nullptr, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    __cudaRegisterFatBinaryEnd(binary);
    return unit.wrapper.data;
}

const void* increment() {
    static const void* const kernel = register_kernel("increment", R"(
        .visible .entry increment(.param .u64 values) {
            .reg .b32 %r<2>;
            .reg .b64 %rd<2>;
            ld.param.u64 %rd0, [values];
            mov.u32 %r0, %tid.x;
            mad.wide.u32 %rd1, %r0, 4, %rd0;
            atom.global.add.u32 %r1, [%rd1], 1;
            ret;
        })");
    return kernel;
}

const void* wait_for_flag() {
    static const void* const kernel = register_kernel("wait_for_flag", R"(
        .visible .entry wait_for_flag(.param .u64 flag, .param .u64 result) {
            .reg .pred %p;
            .reg .b32 %r;
            .reg .b64 %rd<2>;
            ld.param.u64 %rd0, [flag];
            ld.param.u64 %rd1, [result];
        again:
            ld.volatile.global.u32 %r, [%rd0];
            setp.eq.u32 %p, %r, 0;
            @%p bra again;
            st.global.u32 [%rd1], %r;
            ret;
        })");
    return kernel;
}

const void* greet() {
    static const void* const kernel = register_kernel("greet", R"(
        .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
        .global .align 1 .b8 text[4] = {104, 105, 10, 0};
        .visible .entry greet() {
            .reg .b64 %rd;
            .param .b64 format;
            .param .b64 values;
            .param .b32 count;
            cvta.global.u64 %rd, text;
            st.param.b64 [format], %rd;
            st.param.b64 [values], 0;
            call.uni (count), vprintf, (format, values);
            ret;
        })");
    return kernel;
}

void launch_pushed(const void* kernel, void** arguments) {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    __cudaPopCallConfiguration(&grid, &block, &shared_bytes, static_cast<void*>(&stream));
    cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
