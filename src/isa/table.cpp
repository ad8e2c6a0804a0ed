#include "isa/table.hpp"

#include <algorithm>
#include <cfenv>
#include <unordered_map>

#include "support/text.hpp"

namespace simt::isa {
namespace {

// What PTX has and the table lacks in whole or part, so that these are called unsupported rather than invalid.
constexpr std::string_view kMissingOpcodes =
    "alloca clusterlaunchcontrol cp istypep ldmatrix mbarrier mma "
    "multimem stackrestore stacksave stmatrix suld suq sured sust tcgen05 tensormap tex tld4 txq "
    "vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 "
    "vset4 vshl vshr vsub vsub2 vsub4 wgmma wmma";
constexpr std::string_view kMissingWords =
    "async bulk cluster shared::cluster mmio unified v8 rs oob f32x2 e2m1x2 e2m3x2 e3m2x2 ue8m0x2 e4m3x4 e5m2x4 "
    "e2m1x4 e2m3x4 e3m2x4 abs cvt range";

bool lists(std::string_view list, std::string_view word) {
    const auto words = split(list, ' ');
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Whether `words` are exactly what the syntax allows.
bool follows(std::string_view syntax, std::vector<std::string_view> words) {
    syntax.remove_prefix(opcode_of(syntax).size());
    while (!syntax.empty()) {
        const bool optional = syntax.front() == '{';
        const std::size_t end = syntax.front() == '.' ? syntax.find_first_of(".{(", 1) : syntax.find_first_of("})") + 1;
        std::string_view group = syntax.substr(0, end);
        syntax.remove_prefix(group.size());
        if (group.front() != '.') group = group.substr(1, group.size() - 2);

        const auto choices = split(group, ',');
        const auto chosen = std::find_first_of(words.begin(), words.end(), choices.begin(), choices.end(),
                                               [](auto word, auto choice) { return word == choice.substr(1); });
        if (chosen != words.end()) {
            words.erase(chosen);
        } else if (!optional) {
            return false;
        }
    }
    return words.empty();
}

struct Index {
    Table table;
    std::unordered_map<std::string_view, std::vector<const Form*>> by_opcode;

    Index() {
        for (auto* family : {add_integer_rows, add_bit_rows, add_move_rows, add_compare_rows, add_float_rows,
                             add_approximate_rows, add_half_rows, add_convert_rows, add_memory_rows, add_atomic_rows,
                             add_warp_rows, add_control_rows, add_matrix_rows, add_async_rows, add_builtin_rows}) {
            family(table);
        }
        for (const Form& form : table.forms()) by_opcode[form.opcode()].push_back(&form);
    }
};

const Index& index() {
    static const Index* const instance = new Index;  // Never destroyed: static destructors may launch kernels.
    return *instance;
}

/// The inner handler is opaque here, so the compiler cannot move arithmetic across the change of mode.
template <int Mode>
void with_rounding(const Arguments& arguments, Registers registers, Mask active) {
    std::fesetround(Mode);
    arguments.inner(arguments, registers, active);
    std::fesetround(FE_TONEAREST);
}

}  // namespace

Form& Table::add(std::string_view syntax, std::span<const Type> types, std::span<const Type> results,
                 std::span<const Type> sources, PerUnit<Handler> handler) {
    if (syntaxes_.empty() || syntaxes_.back() != syntax) syntaxes_.emplace_back(syntax);
    return forms_.emplace_back(Form{.syntax = syntaxes_.back(),
                                    .types = {types.begin(), types.end()},
                                    .results = {results.begin(), results.end()},
                                    .sources = {sources.begin(), sources.end()},
                                    .handler = handler});
}

Form& Table::warpwide(std::string_view syntax, std::initializer_list<Type> types, std::initializer_list<Type> results,
                      std::initializer_list<Type> sources, PerUnit<Handler> handler) {
    return add(syntax, types, results, sources, handler);
}

Form& Table::structural(std::string_view syntax, std::initializer_list<Type> types, Operation operation) {
    Form& form = add(syntax, types, {}, {}, {});
    form.operation = operation;
    return form;
}

Form& Table::composite(std::string_view syntax, std::initializer_list<Type> types) {
    Form& form = structural(syntax, types, Operation::Hint);
    form.is_composite = true;
    return form;
}

void Table::builtin(std::string_view syntax, std::initializer_list<Type> types, Builtin builtin,
                    std::initializer_list<Type> results, std::initializer_list<Type> sources) {
    add(syntax, types, results, sources, {}).builtin = builtin;
}

Match match(std::string_view opcode) {
    const std::string_view name = opcode.substr(0, opcode.find('.'));
    Match result;
    std::vector<Type> types;
    std::vector<std::string_view> words;
    for (const std::string_view word : split(opcode.substr(name.size()), '.')) {
        if (const auto type = type_named(word)) {
            types.push_back(*type);
        } else {
            words.push_back(word);
            result.modifiers.add(word);
        }
    }
    if (!types.empty()) {
        result.modifiers.first_type = types.front();
        result.modifiers.last_type = types.back();
    }

    const auto rows = index().by_opcode.find(name);
    const bool has_rows = rows != index().by_opcode.end();
    if (has_rows) {
        std::copy_if(rows->second.begin(), rows->second.end(), std::back_inserter(result.forms),
                     [&](const Form* form) { return form->types == types && follows(form->syntax, words); });
    }
    if (result.forms.empty()) {
        const auto is_missing = [](std::string_view word) { return lists(kMissingWords, word); };
        result.is_valid_ptx = lists(kMissingOpcodes, name) || (has_rows && std::ranges::any_of(words, is_missing));
    }
    return result;
}

Handler bind(const Form& form, VectorUnit unit, Arguments& arguments) {
    const Rounding rounding = rounding_of(arguments.modifiers);
    if (!form.rounds_on_host || rounding == Rounding::NearestEven) return form.handler[unit];
    arguments.inner = form.handler[unit];
    if (rounding == Rounding::TowardZero) return with_rounding<FE_TOWARDZERO>;
    return rounding == Rounding::Down ? with_rounding<FE_DOWNWARD> : with_rounding<FE_UPWARD>;
}

}  // namespace simt::isa
