// The binary form in which results travel from the program to the `simt` command. It is private and has no version,
// because both ends come from one build. A struct is its fields in order, without names; integers are LEB128.
#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "results/public_fields.hpp"
#include "results/results.hpp"
#include "support/types.hpp"

namespace simt {

class Encoder {
public:
    const std::string& bytes() const { return bytes_; }

    void write(u64 value);
    void write(f64 value) { write(std::bit_cast<u64>(value)); }
    void write(f32 value) { write(std::bit_cast<u32>(value)); }
    void write(const std::string& text);
    void write(const Results& results);

    template <class T, std::size_t Size>
    void write(const std::array<T, Size>& items) {
        for (const T& item : items) write(item);
    }
    template <class T>
    void write(const std::vector<T>& items) {
        write(items.size());
        for (const T& item : items) write(item);
    }
    template <class Key, class T>
    void write(const std::map<Key, T>& items) {
        write(items.size());
        for (const auto& [key, item] : items) {
            write(key);
            write(item);
        }
    }
    template <class T>
    void write(const std::optional<T>& value) {
        write(value.has_value());
        if (value) write(*value);
    }
    template <class T>
    void write(const std::shared_ptr<const T>& value) {
        write(value != nullptr);
        if (value) write(*value);
    }
    template <class T>
    void write(const T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            write(static_cast<u64>(value));
        } else {
            for_each_field(value, [this](const auto& field) { this->write(field); });
        }
    }

private:
    std::string bytes_;
};

/// Reads what an Encoder wrote, into values that are default-constructed.
class Decoder {
public:
    /// Thrown when the bytes end before the value does.
    struct Truncated : std::runtime_error {
        Truncated() : std::runtime_error("an encoded result is incomplete") {}
    };

    /// A result whose type is not among `types` is skipped.
    explicit Decoder(std::string_view bytes, std::span<const ResultType* const> types = {})
        : rest_(bytes), types_(types) {}

    bool at_end() const { return rest_.empty(); }

    template <class T>
    T take() {
        T value{};
        read(value);
        return value;
    }

private:
    void read(u64& value);
    void read(f64& value) { value = std::bit_cast<f64>(take<u64>()); }
    void read(f32& value) { value = std::bit_cast<f32>(take<u32>()); }
    void read(std::string& text);
    void read(Results& results);

    template <class T, std::size_t Size>
    void read(std::array<T, Size>& items) {
        for (T& item : items) read(item);
    }
    template <class T>
    void read(std::vector<T>& items) {
        items.resize(take_count());
        for (T& item : items) read(item);
    }
    template <class Key, class T>
    void read(std::map<Key, T>& items) {
        for (u64 left = take_count(); left > 0; --left) read(items[take<Key>()]);
    }
    template <class T>
    void read(std::optional<T>& value) {
        if (take<bool>()) read(value.emplace());
    }
    template <class T>
    void read(std::shared_ptr<const T>& value) {
        if (take<bool>()) value = std::make_shared<const T>(take<T>());
    }
    template <class T>
    void read(T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            value = static_cast<T>(take<u64>());
        } else {
            for_each_field(value, [this](auto& field) { this->read(field); });
        }
    }

    /// The length of a string or a container. Every item takes a byte or more, which bounds what damage can allocate.
    u64 take_count();

    std::string_view rest_;
    std::span<const ResultType* const> types_;
};

}  // namespace simt
