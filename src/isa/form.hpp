// The instruction table, as the other layers see it.
#pragma once

#include <string_view>
#include <vector>

#include "isa/lanes.hpp"
#include "isa/vector_unit.hpp"

namespace simt::isa {

/// What the engine must do for an instruction.
enum class Operation : u8 {
    Compute,     ///< Run the handler.
    Collective,  ///< Gather the lanes of the member mask, which is the last source, then run the handler for them.
    Load,
    Store,
    Atomic,
    ConvertAddress,
    TestAddress,
    Fence,
    Hint,  ///< Nothing: a prefetch, say, or a composite instruction, whose parts follow it.
    Sleep,
    // These change the PC or wait.
    Branch,
    IndexedBranch,
    Call,
    Return,
    Exit,
    Trap,
    Barrier,
};

/// A Compute row that needs more than its operands, so that the engine carries it out.
enum class Builtin : u8 {
    None,
    CommitCopies,
    AwaitCopies,     ///< All but as many of the latest groups as the source says, if there is one.
    HandOverCopies,  ///< To a barrier in memory.
    ArriveInCluster,
    AwaitCluster,   ///< Whether all have arrived.
    FindTexel,      ///< The address of the first texel that a sample reads, and whether there is one.
    Sample,         ///< Takes that texel's first byte too.
    Gather,         ///< Takes that byte, and the channel.
    FindInSurface,  ///< As FindTexel. Takes the access's width too.
    // Functions:
    Allocate,
    AllocateInto,
    Free,
    PrepareLaunch,
    Launch,
    TakeError,
    PeekAtError,
    ErrorString,
    ErrorName,
    StoreDevice,
    StoreHandle,
    Succeed,
};

/// The shared memory of a cluster's block `rank` lies (rank + 1) strides above a block's own.
inline constexpr u32 kClusterStride = 1 << 19;
inline constexpr u32 kMostClusterBlocks = 16;

struct Shape {
    u32 m = 0;
    u32 n = 0;
    u32 k = 0;
};

/// d = a * b + c
struct Product {
    Shape shape;
    Type d = Type::F32;
    Type a = Type::F32;
    Type b = Type::F32;
    Type c = Type::F32;
    bool is_wmma = false;
};

/// Where each lane's atomic operand lies in host memory.
struct Cells {
    std::array<std::byte*, kWarpSize> at;
    Mask in_shared = 0;  ///< Only one host thread touches these.
};

/// Applies an atomic instruction, lane after lane. The slots are results, address, sources. True if memory changed.
using Update = bool (*)(const Arguments&, Registers, Mask active, const Cells&);

/// `mul`, for `mul.wide`.
inline std::string_view opcode_of(std::string_view syntax) { return syntax.substr(0, syntax.find_first_of(".({")); }

/// One row of the table at one combination of types.
struct Form {
    /// As the manual writes it: `.x` is required, `(.x,.y)` is a choice, `{.x,.y}` an optional one. Order is free.
    std::string_view syntax;
    std::vector<Type> types;
    Operation operation = Operation::Compute;
    /// Operands, with vectors and pairs flattened. Empty where lowering works them out, as for `ld` and `call`.
    std::vector<Type> results;
    std::vector<Type> sources;
    PerUnit<Handler> handler;
    Update update = nullptr;
    bool rounds_on_host = false;    ///< The handler follows the host's rounding mode.
    bool reads_mask = false;        ///< The result depends on which lanes are active.
    bool takes_whole_warp = false;  ///< A Collective whose member mask is not written.
    bool is_composite = false;
    bool multiplies_matrices = false;
    Builtin builtin = Builtin::None;
    Product product;  ///< Of a matrix instruction.

    std::string_view opcode() const { return opcode_of(syntax); }
};

struct Match {
    std::vector<const Form*> forms;  ///< Best first. They differ in their number of operands.
    Modifiers modifiers;
    bool is_valid_ptx = true;  ///< With no form: whether a GPU would run it.
};

/// Looks up an opcode with its modifiers, such as `mad.hi.sat.s32`.
Match match(std::string_view opcode);

/// The handler for a Compute or Collective instruction whose modifiers are in `arguments`, which it completes.
Handler bind(const Form& form, VectorUnit unit, Arguments& arguments);

}  // namespace simt::isa
