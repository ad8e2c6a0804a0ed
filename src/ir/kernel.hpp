// The checked IR: one instruction for each of PTX's, and the parts of composite ones, with names resolved and rows of
// the instruction table chosen.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/form.hpp"
#include "ptx/syntax.hpp"
#include "simt/values.hpp"

namespace simt::ir {

/// For each thread, as on a GPU.
inline constexpr u32 kMostLocalBytes = 512 << 10;

/// A device function's parameters are in Local. Parameter is the kernel's.
enum class Space : u8 { Generic, Global, Shared, Local, Constant, Parameter };

enum class Special : u8 {
    // clang-format off
    // The same for a thread in every block of a launch:
    TidX, TidY, TidZ, NtidX, NtidY, NtidZ, NctaidX, NctaidY, NctaidZ, LaneId, WarpId, NwarpId, NsmId, GridId,
    LanemaskEq, LanemaskLe, LanemaskLt, LanemaskGe, LanemaskGt, DynamicSharedSize, TotalSharedSize,
    WorkspaceHigh, WorkspaceLow, NclusteridX, NclusteridY, NclusteridZ,
    ClusterNctaidX, ClusterNctaidY, ClusterNctaidZ, ClusterNctarank,
    // The same throughout a block:
    CtaidX, CtaidY, CtaidZ, SmId, ClusteridX, ClusteridY, ClusteridZ,
    ClusterCtaidX, ClusterCtaidY, ClusterCtaidZ, ClusterCtarank,
    // Clocks:
    Clock, ClockHigh, GlobalTimer, GlobalTimerHigh,
    // clang-format on
};

constexpr bool is_same_in_every_block(Special special) { return special < Special::CtaidX; }

struct Operand {
    enum class Kind : u8 {
        Discard,   ///< `_`
        Register,  ///< Function::registers[index]
        Constant,  ///< `value`
        Special,   ///< Special(index)
        Variable,  ///< The address of Kernel::variables[index], plus `value`.
        Local,     ///< The address of Function::locals[index], plus `value`. In a call or a signature, its bytes.
    };

    Kind kind = Kind::Discard;
    isa::Type type = isa::Type::B32;  ///< As the instruction sees it. The register may be wider.
    bool negated = false;
    u32 index = 0;
    u64 value = 0;

    bool is_register() const { return kind == Kind::Register; }
};

/// What a call runs.
struct Callee {
    enum class Kind : u8 {
        Function,  ///< Kernel::functions[function]
        Indirect,  ///< The function whose address is the last source.
        Library,
        Printf,
        AssertFail,
    };

    Kind kind = Kind::Function;
    u32 function = 0;
    const isa::Form* library = nullptr;
};

struct Instruction {
    const isa::Form* form = nullptr;
    isa::Modifiers modifiers;
    std::optional<Operand> guard;
    std::vector<Operand> results;
    std::vector<Operand> sources;  ///< An access's first is its address.

    Space space = Space::Generic;
    s64 offset = 0;            ///< Added to an access's address.
    std::vector<u32> targets;  ///< Of a branch.
    std::optional<u32>
        reconvergence;  ///< Where the lanes that a branch parts meet again, if before the function's end.
    Callee callee;

    bool is_part = false;       ///< Of the composite instruction before it, which is the one that counts.
    bool is_uncounted = false;  ///< An access that a GPU does not make through its load and store units.
    bool is_async = false;      ///< Half of a copy that its thread does not wait for.

    const ptx::Instruction* text = nullptr;  ///< Null for the `ret` that ends a function which lacks one.

    isa::Operation operation() const { return form->operation; }

    isa::Builtin builtin() const { return (callee.library != nullptr ? callee.library : form)->builtin; }

    /// The guard and the sources.
    template <class Visit>
    void for_each_input(Visit visit) const {
        if (guard) visit(*guard);
        for (const Operand& source : sources) visit(source);
    }
};

inline bool is_access(const Instruction& instruction) {
    const isa::Operation operation = instruction.operation();
    return operation == isa::Operation::Load || operation == isa::Operation::Store ||
           operation == isa::Operation::Atomic;
}

/// Whether lanes may jump, wait or end here, instead of going straight on together.
inline bool may_change_path(const Instruction& instruction) {
    const isa::Operation operation = instruction.operation();
    const bool is_built_in =
        instruction.callee.kind == Callee::Kind::Library || instruction.callee.kind == Callee::Kind::Printf;
    return operation == isa::Operation::Collective || (operation >= isa::Operation::Branch && !is_built_in);
}

inline bool reads_clock(const Instruction& instruction) {
    const Operand* const source = instruction.sources.empty() ? nullptr : instruction.sources.data();
    return source != nullptr && source->kind == Operand::Kind::Special &&
           static_cast<Special>(source->index) >= Special::Clock;
}

/// Whether a barrier is for so many threads, and not for the whole block.
inline bool has_thread_count(const Instruction& barrier) { return barrier.sources.size() > 1 + barrier.results.size(); }

/// How many bytes each lane of a load, store or atomic touches.
inline u32 access_bytes(const Instruction& access) {
    return isa::bytes_of(access.modifiers.last_type) * access.modifiers.vector_length();
}

struct Register {
    std::string name;
    isa::Type type = isa::Type::B32;
};

struct Variable {
    std::string name;
    Space space = Space::Global;
    Address address = 0;  ///< Within its space. A local's is within its function's frame.
    u64 size = 0;
    bool is_call_parameter = false;
};

struct Function {
    const ptx::Function* text = nullptr;
    Address address = 0;  ///< What a pointer to it holds.
    std::vector<Register> registers;
    std::vector<Variable> locals;
    u32 frame_bytes = 0;  ///< Of local memory.
    u32 frame_alignment = 16;
    std::vector<Operand> parameters;  ///< Of a device function.
    std::vector<Operand> results;
    std::vector<Instruction> instructions;  ///< The last cannot fall through.
};

struct Kernel {
    const ptx::Module* text = nullptr;
    std::vector<Function> functions;  ///< The kernel, then all that it can call.
    std::vector<Variable> variables;  ///< Its parameters, then what it uses of global, constant and shared memory.
    u32 parameter_count = 0;
    u32 parameter_bytes = 0;
    u32 static_shared_bytes = 0;
    u32 first_shared_address = 0;  ///< The least that it may use.
    u32 dynamic_shared_address = 0;
    Address constant_bank = 0;  ///< Where the constant space lies in global memory.
    u32 constant_bytes = 0;
    std::optional<u32> max_threads;
    std::optional<Dim3> required_block;
    std::optional<Dim3> required_cluster;
    bool waits_for_cluster = false;

    const Function& entry() const { return functions.front(); }
};

}  // namespace simt::ir
