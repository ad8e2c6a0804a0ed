#include "ptx/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <optional>

namespace simt::ptx {
namespace {

constexpr std::string_view kWarpSizeName = "WARP_SZ";

struct Value {
    enum class Type { Signed, Unsigned, Float32, Float64 };
    Type type;
    u64 bits;

    bool is_integer() const { return type == Type::Signed || type == Type::Unsigned; }
};
using Type = Value::Type;

Value truth(bool holds) { return {Type::Signed, holds ? 1U : 0U}; }
Value real(f64 value) { return {Type::Float64, std::bit_cast<u64>(value)}; }

/// Returns nothing unless the whole of `text` is one number that is in range.
template <class T, class... Format>
std::optional<T> whole_number(std::string_view text, Format... format) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<Value> exact_float(std::string_view digits, Type type, std::size_t length) {
    const auto bits = whole_number<u64>(digits, 16);
    return bits && digits.size() == length ? std::optional(Value{type, *bits}) : std::nullopt;
}

std::optional<Value> integer_literal(std::string_view digits, int base) {
    const bool suffix = digits.ends_with('U');
    digits.remove_suffix(suffix ? 1 : 0);
    const auto bits = whole_number<u64>(digits, base);
    if (!bits) return std::nullopt;
    return Value{suffix || static_cast<s64>(*bits) < 0 ? Type::Unsigned : Type::Signed, *bits};
}

std::optional<Value> literal(std::string_view text) {
    const bool leading_zero = text.size() > 1 && text[0] == '0';
    constexpr char kLowerCase = 0x20;
    switch (leading_zero ? text[1] | kLowerCase : 0) {
        case 'f': return exact_float(text.substr(2), Type::Float32, 8);
        case 'd': return exact_float(text.substr(2), Type::Float64, 16);
        case 'x': return integer_literal(text.substr(2), 16);
        case 'b': return integer_literal(text.substr(2), 2);
        default: break;
    }
    if (text.find_first_of(".eE") == std::string_view::npos) return integer_literal(text, leading_zero ? 8 : 10);
    const auto value = whole_number<f64>(text);
    return value ? std::optional(real(*value)) : std::nullopt;
}

Value parse_literal(Lexer& lexer, std::string_view description) {
    const Token token = lexer.expect(Token::Kind::Number, description);
    const auto value = literal(token.text);
    if (!value) fail_invalid(token, fmt::format("'{}' is not a number that fits 64 bits", excerpt(token.text)));
    return *value;
}

void require_integer(const Token& operation, Value operand) {
    if (!operand.is_integer()) fail_invalid(operation, fmt::format("'{}' needs an integer", operation.text));
}

/// C's "usual arithmetic conversions", for two integers or two doubles: PTX never mixes them.
Type common_type(const Token& operation, Value a, Value b) {
    if (a.is_integer() && b.is_integer()) return a.type == b.type ? a.type : Type::Unsigned;
    if (a.type == Type::Float64 && b.type == Type::Float64) return Type::Float64;
    fail_invalid(operation, fmt::format("'{}' needs two integers or two double-precision numbers", operation.text));
}

template <class T>
std::optional<Value> compare(std::string_view operation, T a, T b) {
    if (operation == "<") return truth(a < b);
    if (operation == ">") return truth(a > b);
    if (operation == "<=") return truth(a <= b);
    if (operation == ">=") return truth(a >= b);
    if (operation == "==") return truth(a == b);
    if (operation == "!=") return truth(a != b);
    return std::nullopt;
}

Value apply_to_reals(const Token& operation, f64 a, f64 b) {
    const std::string_view op = operation.text;
    if (const auto result = compare(op, a, b)) return *result;
    if (op == "+") return real(a + b);
    if (op == "-") return real(a - b);
    if (op == "*") return real(a * b);
    if (op == "/") return real(a / b);
    fail_invalid(operation, fmt::format("'{}' needs integers", op));
}

Value shift(std::string_view op, Value a, u64 count) {
    count %= 64;
    if (op == "<<") return {a.type, a.bits << count};
    return {a.type, a.type == Type::Signed ? static_cast<u64>(static_cast<s64>(a.bits) >> count) : a.bits >> count};
}

Value divide(const Token& operation, Type type, u64 a, u64 b) {
    if (b == 0) fail_invalid(operation, "division by zero in a constant expression");
    // Unlike C, PTX treats both operands of `%` as unsigned.
    if (operation.text == "%") return {Type::Unsigned, a % b};
    if (type == Type::Unsigned) return {type, a / b};
    const auto divisor = static_cast<s64>(b);
    return {type, divisor == -1 ? 0 - a : static_cast<u64>(static_cast<s64>(a) / divisor)};
}

Value apply_binary(const Token& operation, Value left, Value right) {
    const Type type = common_type(operation, left, right);
    const std::string_view op = operation.text;
    const u64 a = left.bits;
    const u64 b = right.bits;
    if (type == Type::Float64) return apply_to_reals(operation, std::bit_cast<f64>(a), std::bit_cast<f64>(b));
    const auto order = type == Type::Signed ? compare(op, static_cast<s64>(a), static_cast<s64>(b)) : compare(op, a, b);
    if (order) return *order;
    if (op == "+") return {type, a + b};
    if (op == "-") return {type, a - b};
    if (op == "*") return {type, a * b};
    if (op == "&") return {type, a & b};
    if (op == "|") return {type, a | b};
    if (op == "^") return {type, a ^ b};
    if (op == "&&") return truth(a != 0 && b != 0);
    if (op == "||") return truth(a != 0 || b != 0);
    if (op == "<<" || op == ">>") return shift(op, left, b);
    return divide(operation, type, a, b);
}

Value apply_unary(const Token& operation, Value operand) {
    const std::string_view op = operation.text;
    if (op == "+") return operand;
    if (op == "-") {
        if (operand.is_integer()) return {operand.type, 0 - operand.bits};
        return {operand.type, operand.bits ^ (u64{1} << (operand.type == Type::Float32 ? 31 : 63))};
    }
    require_integer(operation, operand);
    if (op == "!") return truth(operand.bits == 0);
    if (op == "~") return {Type::Unsigned, ~operand.bits};
    return {op == ".s64" ? Type::Signed : Type::Unsigned, operand.bits};
}

/// How tightly a binary operator binds, as in C; 0 for any other token.
int precedence(std::string_view text) {
    struct Operator {
        std::string_view text;
        int precedence;
    };
    static constexpr std::array<Operator, 18> kOperators = {{
        {"||", 1},
        {"&&", 2},
        {"|", 3},
        {"^", 4},
        {"&", 5},
        {"==", 6},
        {"!=", 6},
        {"<", 7},
        {">", 7},
        {"<=", 7},
        {">=", 7},
        {"<<", 8},
        {">>", 8},
        {"+", 9},
        {"-", 9},
        {"*", 10},
        {"/", 10},
        {"%", 10},
    }};
    if (text == "," || text == ";") return 0;  // Fast path: these tokens end nearly every constant.
    const auto* const found = std::ranges::find(kOperators, text, &Operator::text);
    return found == kOperators.end() ? 0 : found->precedence;
}

Value parse_conditional(Lexer& lexer);

Value parse_unary(Lexer& lexer) {
    const Lexer::Nesting nesting(lexer);
    if (lexer.at("-") || lexer.at("+") || lexer.at("!") || lexer.at("~")) {
        const Token operation = lexer.take();
        return apply_unary(operation, parse_unary(lexer));
    }
    if (lexer.accept(kWarpSizeName)) return {Type::Signed, kWarpSize};
    if (!lexer.accept("(")) return parse_literal(lexer, "a constant");
    if (lexer.at(".s64") || lexer.at(".u64")) {
        const Token cast = lexer.take();
        lexer.expect(")");
        return apply_unary(cast, parse_unary(lexer));
    }
    const Value value = parse_conditional(lexer);
    lexer.expect(")");
    return value;
}

/// Parses an expression, consuming only the operators that bind more tightly than `outer`.
Value parse_binary(Lexer& lexer, int outer) {
    Value value = parse_unary(lexer);
    for (int own = 0; (own = precedence(lexer.peek().text)) > outer;) {
        const Token operation = lexer.take();
        value = apply_binary(operation, value, parse_binary(lexer, own));
    }
    return value;
}

Value parse_conditional(Lexer& lexer) {
    const Value condition = parse_binary(lexer, 0);
    if (!lexer.at("?")) return condition;
    const Lexer::Nesting nesting(lexer);
    const Token operation = lexer.take();
    require_integer(operation, condition);
    const Value if_true = parse_conditional(lexer);
    lexer.expect(":");
    const Value if_false = parse_conditional(lexer);
    // Unlike in C, the chosen operand keeps its own type. ptxas does the same.
    return condition.bits != 0 ? if_true : if_false;
}

}  // namespace

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::Word) && !lexer.at(kWarpSizeName); }

Constant parse_constant(Lexer& lexer) {
    const Value value = parse_conditional(lexer);
    if (value.is_integer()) return {Constant::Kind::Integer, value.bits};
    return {value.type == Type::Float32 ? Constant::Kind::Float32 : Constant::Kind::Float64, value.bits};
}

u64 parse_integer(Lexer& lexer) {
    const Lexer start = lexer;
    const Value value = parse_conditional(lexer);
    if (!value.is_integer()) start.fail_expecting("an integer");
    return value.bits;
}

s64 parse_offset(Lexer& lexer) { return lexer.at("+") || lexer.at("-") ? static_cast<s64>(parse_integer(lexer)) : 0; }

u32 parse_count(Lexer& lexer, std::string_view description) {
    const Lexer start = lexer;
    const Value value = parse_literal(lexer, description);
    if (!value.is_integer() || value.bits > std::numeric_limits<u32>::max()) start.fail_expecting(description);
    return static_cast<u32>(value.bits);
}

}  // namespace simt::ptx
