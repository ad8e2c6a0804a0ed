// How the instruction families write their rows.
#pragma once

#include <deque>
#include <initializer_list>
#include <string>

#include "isa/form.hpp"
#include "isa/lanewise.hpp"

namespace simt::isa {

template <Type... Members>
struct Types {};

/// Types for an operation that gives the same bits signed or not. It is compiled for the unsigned ones alone.
template <Type... Members>
struct Signless {};

class Table {
public:
    /// A row for a common instruction. `op` is `[]<class T>(T a, T b) {...}`, for one lane. It also runs on whatever
    /// idle lanes hold, so it must accept any value.
    template <class List, class Op>
    void vectorised(std::string_view syntax, List types, Op /*op*/) {
        each_type(types,
                  [&]<class T>(Type type, T) { add<Lanewise<Op, T>>(syntax, {type}, Lanewise<Op, T>::vectorised()); });
    }

    /// A row for a rare instruction, compiled once and run for one active lane after another. `op` may take the
    /// instruction's Modifiers before its operands.
    template <class List, class Op>
    void scalar(std::string_view syntax, List types, Op /*op*/) {
        each_type(types,
                  [&]<class T>(Type type, T) { add<Lanewise<Op, T>>(syntax, {type}, Lanewise<Op, T>::scalar()); });
    }

    /// A row whose `op` is no template, but works on bits and reads the types from its Modifiers.
    template <class Op>
    void untyped(std::string_view syntax, std::initializer_list<Type> types, std::initializer_list<Type> results,
                 std::initializer_list<Type> sources, Op /*op*/) {
        warpwide(syntax, types, results, sources, Lanewise<Op>::scalar());
    }

    /// A row with a handler of its own.
    Form& warpwide(std::string_view syntax, std::initializer_list<Type> types, std::initializer_list<Type> results,
                   std::initializer_list<Type> sources, PerUnit<Handler> handler);

    /// A row that the engine carries out.
    Form& structural(std::string_view syntax, std::initializer_list<Type> types, Operation operation);

    /// A row that lowering spells out in others.
    Form& composite(std::string_view syntax, std::initializer_list<Type> types);

    void builtin(std::string_view syntax, std::initializer_list<Type> types, Builtin builtin,
                 std::initializer_list<Type> results, std::initializer_list<Type> sources);

    /// A row whose operands are those of a Lanewise.
    template <class Loop>
    Form& add(std::string_view syntax, std::initializer_list<Type> types, PerUnit<Handler> handler) {
        return add(syntax, types, Loop::kResults, Loop::kSources, handler);
    }

    std::deque<Form>& forms() { return forms_; }

private:
    Form& add(std::string_view syntax, std::span<const Type> types, std::span<const Type> results,
              std::span<const Type> sources, PerUnit<Handler> handler);

    template <Type... Members, class Visit>
    static void each_type(Types<Members...> /*types*/, Visit visit) {
        (visit(Members, Native<Members>{}), ...);
    }

    template <Type... Members, class Visit>
    static void each_type(Signless<Members...> /*types*/, Visit visit) {
        (visit(Members, BitsOf<Native<Members>>{}), ...);
    }

    std::deque<Form> forms_;
    std::deque<std::string> syntaxes_;
};

// The families. Where two rows match an instruction, the earlier one wins. Names that start with `simt_` are not PTX:
// they are for the parts of composite instructions.
void add_integer_rows(Table& table);
void add_bit_rows(Table& table);
void add_move_rows(Table& table);
void add_compare_rows(Table& table);
void add_float_rows(Table& table);
void add_approximate_rows(Table& table);
void add_half_rows(Table& table);
void add_convert_rows(Table& table);
void add_memory_rows(Table& table);
void add_atomic_rows(Table& table);
void add_warp_rows(Table& table);
void add_control_rows(Table& table);
void add_matrix_rows(Table& table);
void add_async_rows(Table& table);
void add_builtin_rows(Table& table);

}  // namespace simt::isa
