#include "runtime/ptx_checks.hpp"

#include <fmt/core.h>

#include <set>

#include "ir/lower/lower.hpp"
#include "ptx/lexer.hpp"
#include "ptx/link.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

/// Later minor versions are taken, so that a newer toolkit's NVRTC works.
constexpr u32 kNewestMajorVersion = 9;

std::set<std::string_view> undefined_symbols(const ptx::Index& code) {
    std::set<std::string_view> undefined;
    for (const ptx::Item& item : code.items()) {
        if (!ptx::needs_definition(code, item)) continue;
        const std::string_view name = code.name_of(item);
        const std::vector<const ptx::Item*> found = code.find(code.without_alias(name));
        if ((found.empty() || !found[0]->is_definition) && !ir::is_built_in(std::string(name))) undefined.insert(name);
    }
    return undefined;
}

void require_no_use_of(const std::set<std::string_view>& undefined, const ptx::Index& code) {
    if (undefined.empty()) return;
    for (const ptx::Item& item : code.items()) {
        if (!item.is_definition) continue;
        for (ptx::Lexer lexer(code.text_of(item), 0, item.span.line); !lexer.at(ptx::Token::Kind::End);) {
            const ptx::Token token = lexer.take();
            if (!undefined.contains(token.text)) continue;
            throw Failure(Failure::Kind::InvalidPtx,
                          fmt::format("invalid PTX at line {}: '{}' is not defined; link the module with the code that "
                                      "defines it",
                                      token.line, demangle(std::string(token.text))));
        }
    }
}

}  // namespace

void require_loadable(const ptx::Index& code, u32 capability) {
    const ptx::Module& header = code.header();
    if (header.version / 10 > kNewestMajorVersion) {
        throw PtxTooNew(fmt::format("the PTX has version {}.{}, and simt knows versions up to {}.x",
                                    header.version / 10, header.version % 10, kNewestMajorVersion));
    }
    if (header.target > capability) {
        throw Failure(Failure::Kind::InvalidPtx,
                      fmt::format("the PTX is for {}, and the device is sm_{}", code.target(), capability));
    }
    require_no_use_of(undefined_symbols(code), code);
}

void require_valid_kernels(const ptx::Index& code, backend::Module& module) {
    if (!code.is_small()) return;
    for (const ptx::Item& item : code.items()) {
        try {
            if (item.is_defined_kernel()) module.kernel(std::string(code.name_of(item)));
        } catch (const Failure& failure) {
            if (failure.kind() == Failure::Kind::InvalidPtx) throw;
        }
    }
}

}  // namespace simt::runtime
