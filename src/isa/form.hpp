// The instruction table, as the other layers see it.
#pragma once

#include <string_view>
#include <vector>

#include "isa/lanes.hpp"
#include "isa/vector_unit.hpp"

namespace simt::isa {

/// The part of an SM that does the work.
enum class Unit : u8 { Integer, Half, Float, Double, Special, Matrix, Memory, Control };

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
    Hint,  ///< Nothing: a prefetch, say.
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

/// Where each lane's atomic operand lies in host memory.
struct Cells {
    std::array<std::byte*, kWarpSize> at;
    Mask in_shared = 0;  ///< Only one host thread touches these.
};

/// Applies an atomic instruction, lane after lane. The slots are results, address, sources. True if memory changed.
using Update = bool (*)(const Arguments&, Registers, Mask active, const Cells&);

/// One row of the table at one combination of types.
struct Form {
    /// As the manual writes it: `.x` is required, `(.x,.y)` is a choice, `{.x,.y}` an optional one. Order is free.
    std::string_view syntax;
    std::vector<Type> types;
    Operation operation = Operation::Compute;
    Unit unit = Unit::Integer;
    /// Operands, with vectors and pairs flattened. Empty where lowering works them out, as for `ld` and `call`.
    std::vector<Type> results;
    std::vector<Type> sources;
    PerUnit<Handler> handler;
    Update update = nullptr;
    bool rounds_on_host = false;  ///< The handler follows the host's rounding mode.
    bool reads_mask = false;      ///< The result depends on which lanes are active.
    u32 multiply_adds = 0;        ///< Of a matrix product, for the whole warp.

    /// `mul`, for `mul.wide`.
    std::string_view opcode() const { return syntax.substr(0, syntax.find_first_of(".({")); }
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
