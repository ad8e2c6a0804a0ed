// Parses PTX text, and lowers and compiles each of its kernels.
#include <deque>

#include "engine/compile/program.hpp"
#include "ir/lower/lower.hpp"
#include "support/failure.hpp"
#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) {
    std::deque<std::vector<std::byte>> memory;
    const auto allocate = [&](u64 bytes) {
        if (bytes > 1 << 20) throw Failure(Failure::Kind::System, "out of memory");
        return ir::Module::Placement::Bytes{memory.size() << 20, memory.emplace_back(bytes + 1).data()};
    };
    ir::Module module(std::make_shared<ptx::Index>(std::string(input)),
                      {[&](const std::string&, u64 bytes, bool) { return allocate(bytes); }, allocate, 1 << 30, 1024});
    for (const ptx::Item& item : module.code().items()) {
        const std::string name(module.code().name_of(item));
        if (module.code().has_kernel(name))
            engine::compile(ir::lower(module, *module.function(name)), isa::choose_vector_unit(""),
                            {.counts = input.size() % 2 == 0});
    }
}
