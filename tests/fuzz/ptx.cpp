// Parses PTX text, and lowers and compiles each of its kernels.
#include <deque>

#include "engine/compile/program.hpp"
#include "ir/lower/lower.hpp"
#include "ptx/parser.hpp"
#include "support/failure.hpp"
#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) {
    std::deque<std::vector<std::byte>> memory;
    const auto allocate = [&](u64 bytes) {
        if (bytes > 1 << 20) throw Failure(Failure::Kind::System, "out of memory");
        return ir::Module::Placement::Bytes{memory.size() << 20, memory.emplace_back(bytes + 1).data()};
    };
    const ir::Module module(ptx::parse(input), {[&](const std::string&, u64 bytes, bool) { return allocate(bytes); },
                                                allocate, 1 << 30, 1024});
    for (const ptx::Function& function : module.text().functions) {
        if (function.is_kernel && function.defined)
            engine::compile(ir::lower(module, function), isa::choose_vector_unit(""),
                            {.counts = input.size() % 2 == 0});
    }
}
