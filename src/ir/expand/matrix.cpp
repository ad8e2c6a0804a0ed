// ldmatrix, stmatrix, wmma.load and wmma.store.
#include "isa/matrix.hpp"
#include "ir/expand/expander.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

using isa::Fragment;
using isa::Type;
using Operands = Expander::Operands;

/// The first lanes each move one row of 16 bytes.
void spell_out_rows(Expander& parts, bool loads) {
    const u64 tiles = parts.says("x4") ? 4 : parts.says("x2") ? 2 : 1;
    const std::string turn = parts.says("trans") ? ".trans" : "";
    const Operands row = parts.temporaries(Type::B32, 4);
    std::optional<Operand> has_row;
    if (tiles < 4)
        has_row = parts.value("setp.lt.u32", {Expander::special(Special::LaneId), Expander::constant(8 * tiles)});
    if (loads) {
        parts.load(Type::B32, parts.place(1), row).guard = has_row;
        parts.add("simt_rows_to_tiles" + turn, parts.results(parts.written(0), Type::B32, tiles), row);
    } else {
        parts.add("simt_tiles_to_rows" + turn, row, parts.sources(parts.written(1), Type::B32, tiles));
        parts.store(Type::B32, parts.place(0), row).guard = has_row;
    }
}

/// A fragment's way between registers and a matrix in memory, whose lines are its rows or its columns.
class FragmentAccess {
public:
    explicit FragmentAccess(Expander& parts)
        : parts_(parts),
          loads_(parts.says("load")),
          fragment_(parts.says("a")   ? Fragment::A
                    : parts.says("b") ? Fragment::B
                                      : Fragment::C),
          shape_(parts.whole().form->product.shape),
          type_(parts.whole().modifiers.last_type),
          matrix_(parts.place(loads_ ? 1 : 0)) {
        const u32 rows = fragment_ == Fragment::B ? shape_.k : shape_.m;
        const u32 columns = fragment_ == Fragment::A ? shape_.k : shape_.n;
        stride_ = parts.operand_count() > 2 ? parts.source(2, Type::U32)
                                            : Expander::constant(parts.says("row") ? columns : rows);
    }

    void spell_out() {
        const std::vector<Type>& types = parts_.whole().form->results;
        const Operands registers = loads_ ? parts_.results(parts_.written(0), types[0], types.size())
                                          : parts_.sources(parts_.written(1), types[0], types.size());
        const unsigned packed = isa::elements_per_register(type_);
        const unsigned distinct = isa::elements_per_lane(fragment_, shape_) / packed;
        // Four neighbouring lanes hold a run of one line, or else each holds a part of several lines.
        const bool runs_along = spot(1, 0).line == 0;
        // As on a GPU, a tile of 16-bit elements is moved as it lies in memory, and turned in registers.
        const bool turns = !runs_along && packed == 2;
        find_first(turns ? Spot{0, 2} : spot(1, 0), turns ? Spot{1, 0} : spot(4, 0));

        const unsigned together = runs_along && fragment_ == Fragment::C && packed == 1 ? 2 : 1;
        for (unsigned i = 0; i < distinct; i += together) {
            if (turns) {
                move_turned(registers[i], i * packed);
            } else if (!runs_along && packed > 1) {
                load_bytes(registers[i], i * packed);
            } else {
                move(Operands(&registers[i], &registers[i] + together), i * packed);
            }
        }
        for (std::size_t i = distinct; i < registers.size(); ++i)
            parts_.add("mov.b32", {registers[i]}, {registers[i % distinct]});
    }

private:
    struct Spot {
        unsigned line;
        unsigned along;
    };

    Spot spot(unsigned lane, unsigned element) const {
        const isa::Cell cell = isa::cell_of(fragment_, shape_, type_, lane, element);
        return parts_.says("row") ? Spot{cell.row, cell.column} : Spot{cell.column, cell.row};
    }

    /// From how far apart lanes 1 and 4 are from lane 0.
    void find_first(Spot next_lane, Spot next_group) {
        const Operand lane = Expander::special(Special::LaneId);
        first_ = Expander::constant(0);
        for (const auto& [count, step] : {std::pair(parts_.value("and.b32", {lane, Expander::constant(3)}), next_lane),
                                          {parts_.value("shr.u32", {lane, Expander::constant(2)}), next_group}}) {
            const Operand elements = step.line == 0
                                         ? Expander::constant(step.along)
                                         : parts_.value("mul.lo.u32", {stride_, Expander::constant(step.line)});
            first_ = parts_.value("mad.lo.u32", {count, elements, first_});
        }
    }

    Expander::Place place_of(unsigned element) {
        const auto [line, along] = spot(0, element);
        const u32 bytes = isa::bytes_of(type_);
        const auto [known, is_new] = lines_.try_emplace(line);
        if (is_new) {
            const Operand index =
                line == 0 ? first_ : parts_.value("mad.lo.u32", {stride_, Expander::constant(line), first_});
            known->second = parts_.value(isa::bits_of(matrix_.base.type) == 64 ? "mad.wide.u32" : "mad.lo.u32",
                                         {index, Expander::constant(bytes), matrix_.base});
        }
        return {matrix_.space, known->second, matrix_.offset + s64{along} * bytes};
    }

    void move(const Operands& registers, unsigned element) {
        const Type type = isa::bits_of(type_) < 32 || type_ == Type::TF32 ? Type::B32 : type_;
        loads_ ? parts_.load(type, place_of(element), registers) : parts_.store(type, place_of(element), registers);
    }

    void move_turned(const Operand& held, unsigned element) {
        const std::string turn = "movmatrix.sync.aligned.m8n8.trans.b16";
        const Operand as_stored = loads_ ? parts_.temporary(Type::B32) : parts_.value(turn, {held});
        move({as_stored}, element);
        if (loads_) parts_.add(turn, {held}, {as_stored});
    }

    void load_bytes(const Operand& result, unsigned element) {
        const Operands bytes = parts_.temporaries(Type::B16, 4);
        for (const Operand& byte : bytes) parts_.load(Type::B8, place_of(element++), {byte});
        parts_.add("mov.b32", {result}, bytes);
    }

    Expander& parts_;
    const bool loads_;
    const Fragment fragment_;
    const isa::Shape shape_;
    const Type type_;
    const Expander::Place matrix_;
    Operand stride_;
    Operand first_;  ///< The index of the lane's first element.
    std::map<unsigned, Operand> lines_;
};

}  // namespace

void spell_out_matrix_access(Expander& parts) {
    if (parts.says("wmma")) return FragmentAccess(parts).spell_out();
    spell_out_rows(parts, parts.says("ldmatrix"));
}

}  // namespace simt::ir
