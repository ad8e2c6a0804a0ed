#include "backend/compare/differences.hpp"

#include <fmt/core.h>

#include <cmath>

#include "backend/compare/elements.hpp"
#include "support/text.hpp"

namespace simt::backend {
namespace {

using analysis::Cause;
using analysis::Tag;

const char* reason_for(Cause::Kind kind) {
    switch (kind) {
        case Cause::Kind::AtomicResult: return "it depends on the order in which threads reach an atomic";
        case Cause::Kind::FloatAtomic: return "floating-point atomics round differently in a different order";
        case Cause::Kind::Race: return "it depends on a race, which `simt check` shows";
        case Cause::Kind::HardwareState: return "it depends on a clock, or on where and with whom a thread ran";
        default: return "";
    }
}

/// Decides which type each element of a buffer has: the one that the user declared, or else the one that was stored.
class ElementTyper {
public:
    ElementTyper(const CapturedBuffer& buffer, const analysis::TaggedBytes& tags, const CompareRequest& request)
        : buffer_(buffer), tags_(tags), declared_(buffer.type) {
        const std::string key = buffer.name.empty() ? std::to_string(buffer.number) : unqualified_name(buffer.name);
        for (const std::string& name : {std::string(), key}) {
            const auto found = request.element_types.find(name);
            if (found != request.element_types.end() && (!name.empty() || !declared_)) declared_ = found->second;
        }
    }

    /// The type of the element that holds a byte.
    ElementType type_at(u64 offset) const {
        const u64 size = buffer_.after.size();
        const auto fits = [&](ElementType type) { return align_up<u64>(offset + 1, size_of(type)) <= size; };
        if (declared_) return fits(*declared_) ? *declared_ : ElementType::U8;
        // A byte that only the GPU wrote has no known type.
        const u8 code = tags_.at(offset).type;
        const ElementType type = code == Tag::kNoType ? ElementType::U32 : static_cast<ElementType>(code);
        for (const ElementType candidate : {type, ElementType::U32}) {
            const u64 begin = offset / size_of(candidate) * size_of(candidate);
            bool is_whole = fits(candidate);
            for (u64 byte = begin; is_whole && byte < begin + size_of(candidate); ++byte)
                is_whole = tags_.at(byte).type == code;
            if (is_whole) return candidate;
        }
        return ElementType::U8;
    }

    /// The median magnitude of a sample of the GPU's finite, non-zero results of that type.
    f64 typical(ElementType type) {
        const auto [known, is_new] = typical_.try_emplace(type);
        if (!is_new || !is_floating(type)) return known->second;
        constexpr u64 kSample = 1 << 16;
        const u64 count = buffer_.after.size() / size_of(type);
        std::vector<f64> magnitudes;
        for (u64 index = 0; index < count; index += count / kSample | 1) {
            const u64 offset = index * size_of(type);
            if (tags_.at(offset).type == Tag::kNoType || type_at(offset) != type) continue;
            const f64 value = std::abs(element_value(type, element_bits(type, &buffer_.after[offset])));
            if (std::isfinite(value) && value != 0) magnitudes.push_back(value);
        }
        if (magnitudes.empty()) return 0;
        const auto middle = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
        std::ranges::nth_element(magnitudes, middle);
        return known->second = *middle;
    }

private:
    const CapturedBuffer& buffer_;
    const analysis::TaggedBytes& tags_;
    std::optional<ElementType> declared_;
    std::map<ElementType, f64> typical_;
};

}  // namespace

std::vector<Difference> find_differences(const CapturedBuffer& buffer, const std::byte* simulated,
                                         analysis::Lineage& lineage, const analysis::LineTable& lines,
                                         const CompareRequest& request) {
    const analysis::TaggedBytes& tags = lineage.tags_of(buffer.address);
    ElementTyper typer(buffer, tags, request);
    const u64 size = buffer.after.size();
    const u64 cell_bytes =
        align_up<u64>((size + Difference::kMostMapCells - 1) / Difference::kMostMapCells, sizeof(u64));
    std::map<std::pair<Verdict, ElementType>, Difference> groups;
    for (u64 offset = 0; offset < size; ++offset) {
        if (simulated[offset] == buffer.after[offset]) continue;
        const ElementType type = typer.type_at(offset);
        const u64 begin = offset / size_of(type) * size_of(type);
        // The element's difference is explained only if each of its differing bytes has a cause.
        u16 cause = tags.at(offset).cause;
        for (; offset + 1 < begin + size_of(type); ++offset) {
            if (simulated[offset + 1] != buffer.after[offset + 1] && tags.at(offset + 1).cause == 0) cause = 0;
        }
        const u64 ours = element_bits(type, simulated + begin);
        const u64 theirs = element_bits(type, &buffer.after[begin]);
        const Distance apart = distance(type, ours, theirs);
        const Cause& why = lineage.cause(cause);
        const Verdict verdict = is_tolerable(type, apart, request.tolerance, typer.typical(type))
                                    ? Verdict::WithinTolerance
                                : why.kind == Cause::Kind::None          ? Verdict::Different
                                : why.kind == Cause::Kind::HardwareState ? Verdict::NotCompared
                                                                         : Verdict::OrderDependent;
        Difference& group = groups[{verdict, type}];
        if (group.count++ == 0) {
            group = {
                .verdict = verdict,
                .buffer = buffer.name.empty() ? fmt::format("allocation {}", buffer.number) : demangle(buffer.name),
                .address = buffer.address,
                .buffer_bytes = size,
                .type = type,
                .count = 1,
                .first = {begin / size_of(type), ours, theirs, element_text(type, ours), element_text(type, theirs)},
                .reason = reason_for(why.kind),
                .reason_location = cause != 0 ? lines.lines()[why.line] : SourceLocation{},
                .map = std::vector<u64>((size + cell_bytes - 1) / cell_bytes),
                .map_cell_bytes = cell_bytes};
        }
        group.worst_absolute = std::max(group.worst_absolute, apart.absolute);
        group.worst_relative = std::max(group.worst_relative, apart.relative);
        group.worst_ulps = std::max(group.worst_ulps, apart.ulps);
        ++group.map[begin / cell_bytes];
    }
    std::vector<Difference> differences;
    for (auto& [key, group] : groups) differences.push_back(std::move(group));
    return differences;
}

}  // namespace simt::backend
