// The linker works on tokens instead of syntax trees. Its result is then text, which a real GPU can also load, and it
// keeps whatever our parser does not understand.
#include "ptx/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ptx/declaration.hpp"
#include "ptx/expression.hpp"
#include "ptx/lexer.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

using Renames = std::map<std::string, std::string>;

/// A function or a variable at the top level of a unit.
struct Item {
    std::string name;
    Linkage linkage = Linkage::Internal;
    std::string_view text;
    std::string_view signature;  ///< A function's text up to its body or semicolon. Empty for a variable.
    bool is_kernel = false;
    bool is_definition = false;
    u32 alignment = 0;
    std::size_t unit = 0;
};

/// The PTX of one translation unit.
struct Unit {
    std::string_view version;
    std::string_view target;
    std::vector<Item> items;
    std::vector<std::string_view> others;  ///< `.file`, `.alias` and the strings that `.loc` names.
    u32 file_count = 0;
};

std::string_view between(const Token& first, const Token& last) {
    return {first.text.data(), last.text.data() + last.text.size()};
}

/// Consumes tokens up to and including the first `end` that leaves no brace open, and returns that token.
Token take_through(Lexer& lexer, std::string_view end) {
    for (int depth = 0; !lexer.at(Token::Kind::End);) {
        const Token token = lexer.take();
        depth += static_cast<int>(token.text == "{") - static_cast<int>(token.text == "}");
        if (depth == 0 && token.text == end) return token;
    }
    lexer.fail_expecting(fmt::format("'{}'", end));
}

Item read_item(Lexer& lexer) {
    const Token first = lexer.peek();
    Item item{.linkage = parse_linkage(lexer), .is_kernel = lexer.at(".entry")};
    if (at_variable(lexer)) {
        Lexer rest = lexer;
        const std::vector<Variable> variables = parse_variables(rest, item.linkage);
        if (variables.size() > 1) fail_unsupported(first, "several variables in one declaration");
        item.name = variables.front().name;
        item.alignment = variables.front().alignment;
        item.is_definition = item.linkage != Linkage::Extern;
        item.text = between(first, take_through(lexer, ";"));
        return item;
    }
    if (!lexer.accept(".entry")) lexer.expect(".func");
    parse_attributes(lexer);
    if (lexer.at("(")) take_through(lexer, ")");
    Token last = lexer.expect(Token::Kind::Word, "a function name");
    item.name = last.text;
    while (!lexer.at("{") && !lexer.at(";") && !lexer.at(Token::Kind::End)) {
        last = lexer.at(".pragma") ? take_through(lexer, ";") : lexer.take();
    }
    item.signature = between(first, last);
    item.is_definition = lexer.at("{");
    item.text = between(first, take_through(lexer, item.is_definition ? "}" : ";"));
    return item;
}

Unit read_unit(std::string_view text) {
    Unit unit;
    for (Lexer lexer(text); !lexer.at(Token::Kind::End);) {
        const Token first = lexer.peek();
        const auto take_line = [&] {
            Token last = first;
            while (!lexer.at(Token::Kind::End) && lexer.peek().line == first.line) last = lexer.take();
            return between(first, last);
        };
        if (lexer.accept(".version")) {
            unit.version = lexer.take().text;
        } else if (lexer.accept(".target")) {
            unit.target = lexer.take().text;
            while (lexer.accept(",")) lexer.take();
        } else if (lexer.accept(".address_size")) {
            lexer.expect("64");
        } else if (lexer.accept(".file")) {
            unit.file_count = std::max(unit.file_count, parse_count(lexer, "a file number"));
            unit.others.push_back(take_line());
        } else if (lexer.at(".loc")) {
            take_line();
        } else if (lexer.accept(".section")) {
            if (lexer.take().text == ".debug_str") {
                unit.others.push_back(between(first, take_through(lexer, "}")));
            } else {
                lexer.skip_braces();
            }
        } else if (lexer.at(".alias") || lexer.at(".pragma")) {
            unit.others.push_back(between(first, take_through(lexer, ";")));
        } else if (!lexer.accept(";")) {
            unit.items.push_back(read_item(lexer));
        }
    }
    return unit;
}

/// Orders `8.8` before `10.0`, and `sm_90` before `sm_90a` and `sm_100`.
bool is_older(std::string_view a, std::string_view b) {
    const auto key = [](std::string_view text) {
        const std::string_view digits = text.substr(std::min(text.find_first_of("0123456789"), text.size()));
        return std::pair(std::min(digits.find_first_not_of("0123456789"), digits.size()), digits);
    };
    return key(a) < key(b);
}

class Linker {
public:
    explicit Linker(std::span<const std::string> texts) : renamed_(texts.size()) {
        for (const std::string& text : texts) {
            first_files_.push_back(units_.empty() ? 0 : first_files_.back() + units_.back().file_count);
            for (Item& item : units_.emplace_back(read_unit(text)).items) item.unit = units_.size() - 1;
        }
        rename_private_symbols();
        for (const Unit& unit : units_) {
            for (const Item& item : unit.items) consider(item);
        }
    }

    /// Writes all prototypes first, so that any variable or body can refer to any function.
    LinkedText write() && {
        std::string prototypes;
        std::string variables;
        std::string bodies;
        for (std::size_t i = 0; i < units_.size(); ++i) {
            for (const Item& item : units_[i].items) {
                if (chosen_.at(linked_name(item)) != &item) continue;
                if (item.signature.empty()) {
                    variables += rewritten(item.text, i) + '\n';
                    continue;
                }
                prototypes += rewritten(item.signature, i) + ";\n";
                if (item.is_definition) bodies += rewritten(item.text, i) + '\n';
            }
            for (const std::string_view other : units_[i].others) bodies += rewritten(other, i) + '\n';
        }
        const auto newest = [&](std::string_view Unit::*field) {
            return std::ranges::max(units_, is_older, field).*field;
        };
        return {fmt::format(".version {}\n.target {}\n.address_size 64\n{}{}{}", newest(&Unit::version),
                            newest(&Unit::target), prototypes, variables, bodies),
                std::move(renamed_)};
    }

private:
    void rename_private_symbols() {
        std::set<std::string> taken;
        for (const Unit& unit : units_) {
            for (const Item& item : unit.items) {
                if (item.linkage != Linkage::Internal) taken.insert(item.name);
            }
        }
        for (const Unit& unit : units_) {
            for (const Item& item : unit.items) {
                if (item.linkage != Linkage::Internal || !item.is_definition) continue;
                std::string name = item.name;
                while (!taken.insert(name).second) name += fmt::format("${}", item.unit);
                if (name != item.name) renamed_[item.unit][item.name] = name;
            }
        }
    }

    const std::string& linked_name(const Item& item) const {
        const auto found = renamed_[item.unit].find(item.name);
        return found == renamed_[item.unit].end() ? item.name : found->second;
    }

    void consider(const Item& item) {
        // Some compilers mark each instance of a kernel template `.visible` instead of `.weak`, so kernels may repeat.
        const auto is_strong = [](const Item& one) {
            return one.is_definition && one.linkage == Linkage::Visible && !one.is_kernel;
        };
        // An `extern __shared__` array is never defined, so keep the declaration with the strictest alignment.
        const auto rank = [&](const Item& one) { return std::tuple(one.is_definition, is_strong(one), one.alignment); };
        const Item*& best = chosen_[linked_name(item)];
        if (best != nullptr && is_strong(*best) && is_strong(item)) {
            throw Failure(Failure::Kind::InvalidPtx,
                          fmt::format("device code cannot be linked: '{}' is defined in more than one file",
                                      demangle(item.name)));
        }
        if (best == nullptr || rank(*best) < rank(item)) best = &item;
    }

    /// Applies the unit's renamed symbols and new file numbers to `text`.
    std::string rewritten(std::string_view text, std::size_t unit) const {
        std::string result;
        const char* copied = text.data();
        const auto replace = [&](const Token& token, const std::string& by) {
            result.append(copied, token.text.data()).append(by);
            copied = token.text.data() + token.text.size();
        };
        for (Lexer lexer(text); !lexer.at(Token::Kind::End);) {
            const Token token = lexer.take();
            if (token.text == ".file" || token.text == ".loc" || token.text == "inlined_at") {
                const Token number = lexer.peek();
                if (number.kind != Token::Kind::Number) continue;
                replace(number, std::to_string(first_files_[unit] + parse_count(lexer, "a file number")));
            } else if (token.text.starts_with("$L__info_string")) {
                replace(token, fmt::format("{}${}", token.text, unit));
            } else if (token.kind == Token::Kind::Word && !renamed_[unit].empty()) {
                const auto found = renamed_[unit].find(std::string(token.text));
                if (found != renamed_[unit].end()) replace(token, found->second);
            }
        }
        return result.append(copied, text.data() + text.size());
    }

    std::vector<Unit> units_;
    std::vector<u32> first_files_;  ///< The offset to add to each unit's file numbers.
    std::vector<Renames> renamed_;
    std::map<std::string, const Item*> chosen_;
};

}  // namespace

LinkedText link(std::span<const std::string> units) try {
    return Linker(units).write();
} catch (const SyntaxError& error) {
    throw Failure(error.kind,
                  fmt::format("device code cannot be linked: PTX line {}: {}", error.token.line, error.problem));
}

}  // namespace simt::ptx
