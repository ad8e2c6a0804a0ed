#include "api/libraries/cublas/argument.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace simt::libraries::cublas {
namespace {

const void* advanced(const void* address, s64 elements, s64 element_bytes) {
    return reinterpret_cast<const void*>(reinterpret_cast<u64>(address) +
                                         static_cast<u64>(elements) * static_cast<u64>(element_bytes));
}

/// Maps `batches` members, and returns the host's address of the first.
std::byte* map_members(const Operands& operands, const Argument& argument, const std::string& name, const void* address,
                       s64 batches, Access access) {
    Operand whole = argument.operand(address, batches, argument.part ? partial(access) : access);
    whole.name = name;
    auto* const lowest = operands.map<std::byte>(whole);
    if (argument.part && (access & Read) != 0) {
        for (s64 column = 0; column < argument.columns; ++column) {
            const auto [first, end] = argument.part(column);
            if (first >= end) continue;
            Operand used = whole;
            used.address = advanced(whole.address, first + column * argument.array.ld, whole.element_bytes);
            used.access = Read;
            used.dimensions[1].count = 1;
            used.dimensions[0].count = static_cast<u64>(end - first);

            operands.map(used);
        }
    }
    return lowest + (static_cast<const std::byte*>(address) - static_cast<const std::byte*>(whole.address));
}

}  // namespace

Access partial(Access access) { return access == 0 ? access : static_cast<Access>(access | ReadSome); }

Argument::Runs Argument::runs() const {
    if (shape == Shape::Vector) return {1, rows};
    const auto tiles = [&](s64 height) { return Runs{32 * align_up(rows, height), (columns + 31) / 32}; };
    switch (array.order) {
        case CUBLASLT_ORDER_ROW: return {columns, rows};
        case CUBLASLT_ORDER_COL32: return tiles(1);
        case CUBLASLT_ORDER_COL4_4R2_8C: return tiles(8);
        case CUBLASLT_ORDER_COL32_2R_4R4: return tiles(32);
        default: return {rows, columns};
    }
}

s64 Argument::part_span() const {
    for (s64 column = columns - 1; column >= 0; --column) {
        if (const auto [first, end] = part(column); first < end) return column * array.ld + end;
    }
    return 0;
}

Operand Argument::operand(const void* address, s64 batches, Access access) const {
    const s64 bytes = element_type(array.type).bytes;
    const auto dimension = [](s64 count, s64 step) {
        return Operand::Dimension{static_cast<u64>(step == 0 ? std::min<s64>(count, 1) : count),
                                  step < 0 ? -static_cast<u64>(step) : static_cast<u64>(step)};
    };
    // A band, or a triangle without its diagonal, may end before its box does. One run then covers it.
    const bool ends_early = part && part_span() < (columns - 1) * array.ld + rows;
    const auto [length, count] = ends_early ? Runs{part_span(), 1} : runs();
    if (array.stride < 0) address = advanced(address, array.stride, bytes * (batches - 1));
    return {name,
            address,
            is_tiled(array.order) ? partial(access) : access,
            static_cast<u32>(bytes),
            {dimension(length, 1), dimension(count, array.ld), dimension(batches, array.stride)}};
}

Operand Argument::pointer_array(s64 batches, Access access) const {
    return {fmt::format("the array of pointers to {}", name),
            array.address,
            access,
            sizeof(void*),
            {{static_cast<u64>(batches), 1}}};
}

HostMatrix Argument::view(std::byte* data) const {
    HostMatrix matrix{data, &element_type(array.type), shape, rows, columns, 1, array.ld, array.order};
    matrix.is_written = is_written();
    if (shape == Shape::Vector || array.order == CUBLASLT_ORDER_ROW) std::swap(matrix.row_step, matrix.column_step);
    if (matrix.row_step < 0 && rows > 0) matrix.data = matrix.address(1 - rows, 0);
    return matrix;
}

Batch::Batch(const Operands& operands, const std::vector<Argument>& arguments, s64 batches) {
    for (const Argument& argument : arguments) mapped_.push_back(map(operands, argument, batches));
}

Batch::Mapped Batch::map(const Operands& operands, const Argument& argument, s64 batches) const {
    if (argument.on_host) return {*argument.on_host};
    const Array& array = argument.array;
    const bool is_cancelled = argument.use.factor && (*this)[*argument.use.factor].get() == 0.0;
    const Access access = is_cancelled ? without_reads(argument.use.access) : argument.use.access;
    if (access == 0 || argument.is_empty()) {
        return {HostMatrix::constant(array.type, 0, argument.rows, argument.columns, argument.shape)};
    }
    Mapped mapped;
    if (array.is_pointer_array) {
        const auto* const pointers = operands.map<const void*>(argument.pointer_array(batches, Read));
        for (s64 i = 0; i < batches; ++i) {
            const std::string name = fmt::format("{}[{}]", argument.name, i);
            mapped.first = argument.view(map_members(operands, argument, name, pointers[i], 1, access));
            mapped.members.push_back(mapped.first.data);
        }
    } else {
        mapped.first = argument.view(map_members(operands, argument, argument.name, array.address, batches, access));
        if (batches > 1) mapped.stride_bytes = array.stride * mapped.first.type->bytes;
    }
    mapped.first.is_read = (access & Read) != 0;
    return mapped;
}

HostMatrix Batch::operator[](ArgumentId id) const {
    const Mapped& mapped = mapped_.at(static_cast<std::size_t>(id));
    HostMatrix member = mapped.first;
    member.data = mapped.members.empty() ? member.data + index * mapped.stride_bytes : mapped.members[index];
    return member;
}

}  // namespace simt::libraries::cublas
