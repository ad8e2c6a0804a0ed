// From PTX text to steps that are ready to run. Any input may be refused with a Failure, and nothing else.
#include <deque>

#include "engine/compile/program.hpp"
#include "ir/lower/lower.hpp"
#include "ptx/parser.hpp"
#include "support/failure.hpp"

using namespace simt;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) try {
    std::deque<std::vector<std::byte>> memory;
    const auto allocate = [&](u64 bytes) {
        if (bytes > 1 << 20) throw Failure(Failure::Kind::System, "out of memory");
        return ir::Module::Placement::Bytes{memory.size() << 20, memory.emplace_back(bytes + 1).data()};
    };
    const ir::Module module(
        ptx::parse({reinterpret_cast<const char*>(data), size}),
        {[&](const std::string&, u64 bytes, bool) { return allocate(bytes); }, allocate, 1 << 30, 1024});
    for (const ptx::Function& function : module.text().functions) {
        if (function.is_kernel && function.defined)
            engine::compile(ir::lower(module, function), isa::choose_vector_unit(""), {.counts = size % 2 == 0});
    }
    return 0;
} catch (const Failure&) {
    return 0;
}
