// PTX ISA, "Control Flow Instructions" and the block's barriers.
#include "isa/table.hpp"

namespace simt::isa {

void add_control_rows(Table& t) {
    using enum Type;
    t.structural("bra{.uni}", {}, Operation::Branch);
    t.structural("brx.idx{.uni}", {}, Operation::IndexedBranch);
    t.structural("call{.uni}", {}, Operation::Call);
    t.structural("ret{.uni}", {}, Operation::Return);
    t.structural("exit", {}, Operation::Exit);
    t.structural("trap", {}, Operation::Trap);
    t.structural("brkpt", {}, Operation::Trap);
    t.structural("pmevent{.mask}", {}, Operation::Hint);
    // These need no work: a launch never overlaps the one that it depends on, and registers are unlimited.
    t.structural("griddepcontrol(.launch_dependents,.wait)", {}, Operation::Hint);
    t.structural("setmaxnreg(.inc,.dec).sync.aligned", {U32}, Operation::Hint);
    t.structural("nanosleep", {U32}, Operation::Sleep).sources = {U32};

    // The sources are the barrier's number, the thread count if there is one, and a reduction's predicate.
    const auto barrier = [&](const std::string& syntax, std::initializer_list<Type> result, std::vector<Type> sources) {
        Form& form = t.structural(syntax, result, Operation::Barrier);
        form.results = result;
        form.sources = std::move(sources);
    };
    for (const std::string name : {"bar{.cta}", "barrier{.cta}{.aligned}"}) {
        barrier(name + ".sync", {}, {U32});
        barrier(name + "(.sync,.arrive)", {}, {U32, U32});
        for (const auto& sources : {std::vector{U32, Pred}, std::vector{U32, U32, Pred}}) {
            barrier(name + ".red.popc", {U32}, sources);
            barrier(name + ".red(.and,.or)", {Pred}, sources);
        }
    }
}

}  // namespace simt::isa
