#include "results/encoding.hpp"

#include <algorithm>

namespace simt {
namespace {

// LEB128 stores seven bits in each byte, lowest first. The top bit says that another byte follows.
constexpr unsigned kBitsPerByte = 7;
constexpr u64 kContinues = 1 << kBitsPerByte;

}  // namespace

void Encoder::write(u64 value) {
    for (; value >= kContinues; value >>= kBitsPerByte) bytes_ += static_cast<char>(value | kContinues);
    bytes_ += static_cast<char>(value);
}

void Encoder::write(const std::string& text) {
    write(text.size());
    bytes_ += text;
}

// Each result is written as a string, so that a reader can skip one whose type it does not know.
void Encoder::write(const Results& results) {
    write(results.entries().size());
    for (const auto& [type, value] : results.entries()) {
        Encoder result;
        type->encode(value, result);
        write(std::string(type->name));
        write(result.bytes());
    }
}

void Decoder::read(u64& value) {
    value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += kBitsPerByte) {
        const u64 byte = static_cast<u8>(rest_.front());
        rest_.remove_prefix(1);
        value |= (byte & ~kContinues) << shift;
        if (byte < kContinues) return;
    }
    throw Truncated();
}

u64 Decoder::take_count() {
    const auto count = take<u64>();
    if (count > rest_.size()) throw Truncated();
    return count;
}

void Decoder::read(std::string& text) {
    const u64 size = take_count();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
}

void Decoder::read(Results& results) {
    for (u64 left = take_count(); left > 0; --left) {
        const auto name = take<std::string>();
        const auto bytes = take<std::string>();
        const auto type = std::ranges::find(types_, name, &ResultType::name);
        if (type == types_.end()) continue;
        Decoder result(bytes, types_);
        results.add(**type, (*type)->decode(result));
    }
}

}  // namespace simt
