#include "ptx/declaration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "ptx/expression.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

/// This limit is beyond any GPU's memory, yet low enough that a size in bytes cannot overflow.
constexpr u64 kMaxScalars = u64{1} << 48;

std::optional<StateSpace> state_space(std::string_view directive) {
    if (directive == ".reg") return StateSpace::Register;
    if (directive == ".param") return StateSpace::Parameter;
    if (directive == ".global") return StateSpace::Global;
    if (directive == ".const") return StateSpace::Constant;
    if (directive == ".shared") return StateSpace::Shared;
    if (directive == ".local") return StateSpace::Local;
    if (directive == ".tex") return StateSpace::Texture;
    return std::nullopt;
}

bool is_opaque_type(std::string_view name) { return name == "texref" || name == "samplerref" || name == "surfref"; }

bool is_type(std::string_view name) {
    static constexpr std::array<std::string_view, 20> kTypes = {"b32", "b64", "b8",  "pred",  "b16",  "b128",  "u8",
                                                                "u16", "u32", "u64", "s8",    "s16",  "s32",   "s64",
                                                                "f32", "f64", "f16", "f16x2", "bf16", "bf16x2"};
    return std::ranges::find(kTypes, name) != kTypes.end() || is_opaque_type(name);
}

u32 parse_alignment(Lexer& lexer) {
    const Token at = lexer.peek();
    const u32 alignment = parse_count(lexer, "an alignment");
    if (!std::has_single_bit(alignment)) fail_invalid(at, fmt::format("alignment {} is not a power of two", alignment));
    return alignment;
}

/// The space and alignment after `.ptr` describe the pointee. They are only hints, so they are skipped.
void skip_pointer_attribute(Lexer& lexer) {
    if (state_space(lexer.peek().text)) lexer.take();
    if (lexer.accept(".align")) parse_alignment(lexer);
}

/// Parses the state space, alignment and type, which precede the first name of a declaration.
Variable parse_qualifiers(Lexer& lexer) {
    Variable variable{.ptx_line = lexer.peek().line};
    std::optional<StateSpace> space;
    while (lexer.at(Token::Kind::Directive)) {
        const std::string_view text = lexer.peek().text;
        if (!space && state_space(text)) {
            space = state_space(lexer.take().text);
        } else if (variable.type.empty() && is_type(text.substr(1))) {
            variable.type = lexer.take().text.substr(1);
        } else if (lexer.accept(".align")) {
            variable.alignment = parse_alignment(lexer);
        } else if (text == ".v2" || text == ".v4" || text == ".v8") {
            variable.vector_length = static_cast<u32>(lexer.take().text.back() - '0');
        } else if (lexer.accept(".ptr")) {
            skip_pointer_attribute(lexer);
        } else if (text == ".attribute") {
            variable.managed = parse_attributes(lexer);
        } else {
            break;
        }
    }
    if (!space) lexer.fail_expecting("a state space such as .param or .reg");
    if (variable.type.empty()) lexer.fail_expecting("a type");
    variable.space = *space;
    return variable;
}

InitialValue parse_address_or_constant(Lexer& lexer) {
    if (!at_name(lexer)) return {.constant = parse_constant(lexer)};
    InitialValue value{.symbol = std::string(lexer.take().text)};
    if (value.symbol == "generic" && lexer.accept("(")) {
        value.generic = true;
        value.symbol = lexer.expect(Token::Kind::Word, "a variable").text;
        lexer.expect(")");
    }
    value.constant.bits = static_cast<u64>(parse_offset(lexer));
    return value;
}

InitialValue parse_scalar(Lexer& lexer) {
    const Token start = lexer.peek();
    InitialValue first = parse_address_or_constant(lexer);
    if (!first.symbol.empty() || !lexer.accept("(")) return first;

    const u64 mask = first.constant.bits;
    const int shift = std::countr_zero(mask);
    if (mask == 0 || shift % 8 != 0 || mask >> shift != 0xff) fail_invalid(start, "a mask must select one whole byte");
    InitialValue value = at_name(lexer) ? parse_address_or_constant(lexer)
                                        : InitialValue{.constant = {.bits = (parse_integer(lexer) & mask) >> shift}};
    if (!value.symbol.empty()) value.mask = mask;
    lexer.expect(")");
    return value;
}

/// One level of braces in an initialiser.
struct Dimension {
    u64 length;  ///< 0 for an unsized array, whose initialiser gives its length.
    u64 stride;  ///< The number of scalars in one item.
};

/// Reads the part of an initialiser that starts at scalar `index`. Returns how many items its outer braces held.
u64 parse_initialiser(Lexer& lexer, std::span<const Dimension> dimensions, u64 index, Variable& variable,
                      PackedTables* tables) {
    if (dimensions.empty()) {
        InitialValue value = parse_scalar(lexer);
        value.index = index;
        if (value.constant.bits != 0 || !value.symbol.empty()) variable.initialiser.push_back(std::move(value));
        return 1;
    }
    const Lexer::Nesting nesting(lexer);
    const auto [length, stride] = dimensions.front();
    const u64 limit = length != 0 ? length : kMaxScalars / stride;
    lexer.expect("{");
    if (lexer.accept("}")) return 0;
    u64 count = 0;
    do {
        if (tables != nullptr && dimensions.size() == 1)
            count += pack_numbers(lexer, variable.type, index + count, limit - count, (*tables)[variable.name]);
        if (count == limit) {
            fail_invalid(lexer.peek(),
                         fmt::format("more than {} for {}", counted(limit, "initialiser"), variable.name));
        }
        parse_initialiser(lexer, dimensions.subspan(1), index + count++ * stride, variable, tables);
    } while (lexer.accept(","));
    if (!lexer.accept("}")) lexer.fail_expecting("',' or '}'");
    return count;
}

/// Parses an array's dimensions, outermost first. A vector's length becomes the innermost one.
std::vector<Dimension> parse_dimensions(Lexer& lexer, u32 vector_length) {
    const Token start = lexer.peek();
    std::vector<Dimension> dimensions;
    while (lexer.accept("[")) {
        const u64 length = lexer.at("]") ? 0 : parse_integer(lexer);
        if (length == 0 && !dimensions.empty()) fail_invalid(lexer.peek(), "only the first dimension may be left out");
        dimensions.push_back({length, 0});
        lexer.expect("]");
    }
    if (vector_length > 1) dimensions.push_back({vector_length, 0});

    u64 stride = 1;
    for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
        if (dimension->length > kMaxScalars / stride) fail_invalid(start, "the array is too large");
        dimension->stride = stride;
        stride *= dimension->length;
    }
    return dimensions;
}

/// Parses one name, with its dimensions and initialiser.
Variable parse_declarator(Lexer& lexer, Variable variable, PackedTables* tables = nullptr) {
    variable.name = lexer.expect(Token::Kind::Word, "a name").text;
    if (lexer.accept("<")) {
        variable.family = parse_count(lexer, "a number of registers");
        lexer.expect(">");
        return variable;
    }
    const bool is_array = lexer.at("[");
    const std::vector<Dimension> dimensions = parse_dimensions(lexer, variable.vector_length);
    u64 initialised = 0;
    if (lexer.at("=")) {
        const Token equals = lexer.take();
        if (variable.space != StateSpace::Global && variable.space != StateSpace::Constant) {
            fail_invalid(equals, "only .global and .const variables can have an initialiser");
        }
        if (is_opaque_type(variable.type))
            fail_unsupported(equals, fmt::format("an initialiser for a .{}", variable.type));
        initialised = parse_initialiser(lexer, dimensions, 0, variable, tables);
    }
    if (is_array) {
        const auto [length, stride] = dimensions.front();
        variable.elements = (length != 0 ? length : initialised) * stride / variable.vector_length;
    }
    return variable;
}

}  // namespace

Linkage parse_linkage(Lexer& lexer) {
    if (lexer.accept(".visible")) return Linkage::Visible;
    if (lexer.accept(".extern")) return Linkage::Extern;
    if (lexer.accept(".weak")) return Linkage::Weak;
    if (lexer.accept(".common")) return Linkage::Common;
    return Linkage::Internal;
}

bool parse_attributes(Lexer& lexer) {
    if (!lexer.accept(".attribute")) return false;
    bool managed = false;
    lexer.expect("(");
    do {
        if (lexer.accept(".managed")) {
            managed = true;
            continue;
        }
        if (!lexer.accept(".unified")) lexer.fail_expecting(".managed or .unified");
        lexer.expect("(");
        parse_integer(lexer);
        lexer.expect(",");
        parse_integer(lexer);
        lexer.expect(")");
    } while (lexer.accept(","));
    lexer.expect(")");
    return managed;
}

bool at_variable(const Lexer& lexer) { return state_space(lexer.peek().text) || lexer.at(".align"); }

std::vector<Variable> parse_variables(Lexer& lexer, Linkage linkage, PackedTables* tables) {
    Variable qualifiers = parse_qualifiers(lexer);
    qualifiers.linkage = linkage;
    std::vector<Variable> variables;
    do {
        variables.push_back(parse_declarator(lexer, qualifiers, tables));
    } while (lexer.accept(","));
    if (!lexer.accept(";")) lexer.fail_expecting("',' or ';'");
    return variables;
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
    std::vector<Variable> parameters;
    if (!lexer.accept("(") || lexer.accept(")")) return parameters;
    do {
        const Token start = lexer.peek();
        const Variable& parameter = parameters.emplace_back(parse_declarator(lexer, parse_qualifiers(lexer)));
        if (parameter.space != StateSpace::Parameter && parameter.space != StateSpace::Register) {
            fail_invalid(start, "a parameter must be in .param or .reg");
        }
    } while (lexer.accept(","));
    if (!lexer.accept(")")) lexer.fail_expecting("',' or ')'");
    return parameters;
}

}  // namespace simt::ptx
