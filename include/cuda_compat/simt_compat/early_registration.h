// Lets a file's static constructors launch kernels. nvcc registers the kernels before those constructors run, but clang
// does so afterwards. This header calls clang's registration early as well, and the runtime ignores the second call.
#pragma once

#if defined(__clang__) && defined(__CUDA__) && !defined(__CUDA_ARCH__)

// clang's registration function can only be named in assembly. The pointer is null if the file has no device code.
__asm__(
    ".weakref __simt_module_constructor, __cuda_module_ctor\n"
    ".pushsection .data.rel.ro, \"aw\"\n"
    ".balign 8\n"
    "__simt_register_module: .quad __simt_module_constructor\n"
    ".popsection\n");
extern "C" __attribute__((visibility("hidden"))) void (*const __simt_register_module)();

// The linker marks the ends of the section of __managed__ variables, if there is one.
extern "C" __attribute__((weak, visibility("hidden"))) char __start_simt_managed[], __stop_simt_managed[];
extern "C" void __cudaSimtRegisterManagedSection(const char* begin, const char* end);

__attribute__((constructor(101))) static void __simt_register_early() {
    __cudaSimtRegisterManagedSection(__start_simt_managed, __stop_simt_managed);
    if (__simt_register_module) __simt_register_module();
}

#endif
