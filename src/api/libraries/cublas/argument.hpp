// What a routine does with each operand, and how that becomes a matrix on the host when its stream reaches it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "api/libraries/cublas/array.hpp"
#include "api/libraries/cublas/host_matrix.hpp"
#include "api/libraries/stand_in.hpp"

namespace simt::libraries::cublas {

/// An argument's place among those of its routine.
enum class ArgumentId : std::size_t {};

struct Use {
    Use(Access how, std::optional<ArgumentId> scalar = {}) : access(how), factor(scalar) {}

    Access access;
    /// The scalar that multiplies what is read. If it is zero, nothing is read, and an input may be null.
    std::optional<ArgumentId> factor;
};

/// Rows `first` to `end`, exclusive.
struct Rows {
    s64 first;
    s64 end;
};
/// For a matrix of which a routine uses only a triangle or a band, the rows that it uses in each column.
using Part = std::function<Rows(s64 column)>;

struct Argument {
    const char* name;
    Array array;
    Shape shape;
    s64 rows;
    s64 columns;
    Use use;
    Part part;
    bool is_on_host = false;
    std::optional<HostMatrix> on_host;  ///< From submission on: a copy of an input, or a view of a result.

    bool is_empty() const { return rows == 0 || columns == 0; }
    bool is_written() const { return (use.access & Write) != 0; }

    /// How memory holds one member of the batch: `count` runs of `length` elements, a leading dimension apart.
    struct Runs {
        s64 length;
        s64 count;
    };
    Runs runs() const;

    /// The number of elements from the first of the matrix to the last of its part.
    s64 part_span() const;

    /// The memory of `batches` members, if the first is at `address`.
    Operand operand(const void* address, s64 batches, Access access) const;
    Operand pointer_array(s64 batches, Access access) const;
    /// The member whose lowest address on the host is `data`.
    HostMatrix view(std::byte* data) const;
};

/// `access` without its reads.
inline Access without_reads(Access access) { return static_cast<Access>(access & Write); }
/// `access`, for memory of which some elements may be neither read nor written.
Access partial(Access access);

/// The arguments of one member of a batch.
class Batch {
public:
    /// Maps the arguments of all `batches` members, and has `check` verify what they read.
    Batch(const Operands& operands, const std::vector<Argument>& arguments, s64 batches);

    HostMatrix operator[](ArgumentId id) const;

    s64 index = 0;

private:
    struct Mapped {
        HostMatrix first;
        s64 stride_bytes = 0;
        std::vector<std::byte*> members;  ///< In place of a stride, element (0, 0) of each member.
    };

    Mapped map(const Operands& operands, const Argument& argument, s64 batches) const;

    std::vector<Mapped> mapped_;
};

}  // namespace simt::libraries::cublas
