#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "simt/report.hpp"
#include "simt/span.hpp"

namespace simt {
namespace detail {

/// The untyped storage of a Buffer. Offsets and counts are in elements.
class __attribute__((visibility("default"))) DeviceArray {
public:
    DeviceArray() = default;
    DeviceArray(std::size_t count, std::size_t element_bytes);
    DeviceArray(DeviceArray&& other) noexcept;
    DeviceArray& operator=(DeviceArray&& other) noexcept;
    ~DeviceArray();

    void declare(ElementType type);
    void* data() const;
    std::size_t size() const { return count_; }
    void read(void* to, std::size_t offset, std::size_t count) const;
    void assign(const void* from, std::size_t count);

private:
    void* address_ = nullptr;
    std::size_t count_ = 0;
    std::size_t element_bytes_ = 0;
    int device_ = 0;
    std::uint64_t reset_count_ = 0;
};

template <class Number>
constexpr ElementType element_type_of() {
    constexpr bool kSigned = std::is_signed<Number>::value;
    if (std::is_floating_point<Number>::value) return sizeof(Number) == 4 ? ElementType::F32 : ElementType::F64;
    switch (sizeof(Number)) {
        case 1: return kSigned ? ElementType::S8 : ElementType::U8;
        case 2: return kSigned ? ElementType::S16 : ElementType::U16;
        case 4: return kSigned ? ElementType::S32 : ElementType::U32;
        default: return kSigned ? ElementType::S64 : ElementType::U64;
    }
}

}  // namespace detail

/// An array in device memory that is freed with the object. It is move-only. A kernel receives it as a Span.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable<T>::value, "a Buffer's elements travel as bytes");
    static_assert(std::is_same<T, std::remove_cv_t<T>>::value, "use a const Buffer<T>, not a Buffer<const T>");

public:
    using value_type = T;

    Buffer() = default;
    /// Allocates `size` elements and sets their bytes to zero.
    explicit Buffer(std::size_t size) : array_(size, sizeof(T)) {
        if (std::is_arithmetic<T>::value && sizeof(T) <= 8) array_.declare(detail::element_type_of<T>());
    }
    Buffer(std::size_t size, const T& value) : Buffer(size) { assign(std::vector<T>(size, value)); }
    explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) { assign(values); }
    Buffer(std::initializer_list<T> values) : Buffer(values.begin(), values.size()) {}
    Buffer(const T* values, std::size_t size) : Buffer(size) { array_.assign(values, size); }

    std::size_t size() const { return array_.size(); }
    bool empty() const { return size() == 0; }

    /// A device pointer, for plain CUDA calls and kernels. Host code must not dereference it.
    T* data() { return static_cast<T*>(array_.data()); }
    const T* data() const { return static_cast<const T*>(array_.data()); }

    Span<T> span() { return {data(), size()}; }
    Span<const T> span() const { return {data(), size()}; }

    /// Copies `values`, of which there must be size(), to the device.
    void assign(const std::vector<T>& values) {
        if constexpr (std::is_same<T, bool>::value) {
            array_.assign(std::vector<unsigned char>(values.begin(), values.end()).data(), values.size());
        } else {
            array_.assign(values.data(), values.size());
        }
    }

    /// Copies every element to the host.
    std::vector<T> to_vector() const {
        // std::vector<bool> packs its elements into bits.
        std::vector<std::conditional_t<std::is_same<T, bool>::value, unsigned char, T>> values(size());
        array_.read(values.data(), 0, size());
        if constexpr (std::is_same<T, bool>::value) {
            return {values.begin(), values.end()};
        } else {
            return values;
        }
    }

    /// Copies one element to the host.
    T at(std::size_t index) const {
        T value{};
        array_.read(&value, index, 1);
        return value;
    }

private:
    detail::DeviceArray array_;
};

}  // namespace simt
