// The top-level items of a module's text, found by a scan that skips function bodies and initialisers.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/parser.hpp"

namespace simt::ptx {

struct Item {
    enum class Kind : u8 {
        Kernel,
        Function,
        Variable,   ///< A declaration of several variables makes an item for each, all with the same span.
        Header,     ///< `.version`, `.target` and `.address_size`.
        Directive,  ///< `.file`, `.alias` or `.pragma`.
        Strings,    ///< The `.debug_str` section, which `.loc` refers to.
    };
    Span span;
    u32 name_begin = 0;
    u32 name_end = 0;
    u32 signature_end = 0;  ///< Where a function's body or semicolon begins.
    Kind kind = Kind::Directive;
    bool is_definition = false;
    bool is_managed = false;
    bool has_constants = false;  ///< It is a `.const` variable, or a function that may declare one.

    bool is_defined_kernel() const { return kind == Kind::Kernel && is_definition; }
    bool is_symbol() const { return kind == Kind::Kernel || kind == Kind::Function || kind == Kind::Variable; }
};

/// A module's text and its items. It never changes, so threads may share it.
class Index {
public:
    /// Throws a Failure as parse() does, but for few of the errors that parse() finds.
    explicit Index(std::string text);

    /// A small module is parsed whole when it is loaded, which takes a few milliseconds and finds its syntax errors
    /// when a GPU would. In a large one, each item is parsed when it is first used.
    bool is_small() const { return text_.size() <= kMaxSmallBytes; }

    const std::string& text() const { return text_; }
    /// The version, target, files and aliases, with no functions or variables.
    const Module& header() const { return header_; }
    /// As written, such as `sm_90a`.
    const std::string& target() const { return target_; }
    const std::vector<Item>& items() const { return items_; }

    /// The definitions of a name, in order, or else its first declaration. Aliases are not followed.
    std::vector<const Item*> find(std::string_view name) const;
    /// The function that an `.alias` stands for. Any other name is returned as it is.
    std::string_view without_alias(std::string_view name) const;
    bool has_kernel(std::string_view name) const;
    /// The defined functions that are named anywhere but in a call, in order. This reads the whole text.
    std::vector<const Item*> address_taken() const;

    /// Parses one item. Throws a Failure as parse() does.
    Module parse(const Item& item) const { return parse_parts(text_, {&item.span, 1}); }

    std::string_view text_of(const Item& item) const { return between(item.span.begin, item.span.end); }
    std::string_view name_of(const Item& item) const { return between(item.name_begin, item.name_end); }
    /// Empty for anything but a function.
    std::string_view signature_of(const Item& item) const { return between(item.span.begin, item.signature_end); }

private:
    static constexpr std::size_t kMaxSmallBytes = 256 << 10;

    std::string_view between(u32 begin, u32 end) const { return {text_.data() + begin, end > begin ? end - begin : 0}; }

    std::string text_;
    std::string target_;
    Module header_;
    std::vector<Item> items_;
    /// Each symbol's hash above the number of its item, sorted. A hash map would take ten times the memory.
    std::vector<u64> by_hash_;
};

}  // namespace simt::ptx
