// Frameworks release the GIL around CUDA calls, often while they hold a lock of their own, so taking it here could
// deadlock. CPython's public functions for frames all need it. But a thread's frames cannot change while it is in one
// of our calls, so this file reads them directly, as a sampling profiler does.
#include "support/python_frames.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "support/library_path.hpp"
#include "support/types.hpp"

namespace simt {
namespace {

using Pointer = const std::byte*;

/// Byte offsets in the structs of a 64-bit CPython.
struct Layout {
    std::string_view version;
    std::optional<u32> c_frame;  ///< Of PyThreadState::cframe, in versions where that holds the current frame.
    u32 current_frame = 0;
    u32 previous_frame = 0;
    u32 code = 0;         ///< In a frame.
    u32 instruction = 0;  ///< In a frame: a pointer into `bytecode` if there is one, or else an index.
    u32 file_name = 0;    ///< In a code object.
    std::optional<u32> bytecode;
};

constexpr std::array<Layout, 5> kLayouts{{
    {"3.10.", std::nullopt, 24, 24, 32, 96, 104, std::nullopt},
    {"3.11.", 56, 8, 48, 32, 56, 112, 184},
    {"3.12.", 56, 0, 8, 0, 56, 112, 192},
    {"3.13.", std::nullopt, 72, 8, 0, 56, 112, 200},
    {"3.14.", std::nullopt, 72, 8, 0, 56, 112, 208},
}};
constexpr u32 kTypeOfObject = 8;
constexpr int kInstructionBytes = 2;
/// Python 3.14 keeps flags in the low bits of a frame's reference to its code.
constexpr std::uintptr_t kReferenceFlags = 3;

template <class T>
T read(Pointer object, u32 offset) {
    T value;
    std::memcpy(&value, object + offset, sizeof value);
    return value;
}

template <class T>
T* symbol(const char* name) {
    return reinterpret_cast<T*>(dlsym(RTLD_DEFAULT, name));
}

const Layout* find_layout() {
    const auto get_version = symbol<const char*()>("Py_GetVersion");
    const std::string_view version = get_version != nullptr ? get_version() : "";
    if (version.find("free-threading") != std::string_view::npos) return nullptr;
    for (const Layout& layout : kLayouts) {
        if (version.starts_with(layout.version)) return &layout;
    }
    return nullptr;
}

/// Encodes a character as os.fsencode does under UTF-8, where a surrogate stands for a byte that was not valid.
void append_character(std::string& text, u32 character) {
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        text += static_cast<char>(character);
        return;
    }
    int continuations = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xff80 >> continuations | character >> 6 * continuations);
    while (continuations-- > 0) text += static_cast<char>(0x80 | (character >> 6 * continuations & 0x3f));
}

/// The functions that this uses only read, so they are safe without the GIL.
class Interpreter {
public:
    const void* address() const { return code_type_; }

    std::optional<SourceLocation> user_line() const {
        Pointer checked = nullptr;
        for (Pointer frame = innermost_frame(); frame != nullptr;
             frame = read<Pointer>(frame, layout_->previous_frame)) {
            const auto* const code =
                std::bit_cast<Pointer>(read<std::uintptr_t>(frame, layout_->code) & ~kReferenceFlags);
            // The frame that marks a call from C has no code.
            if (code == nullptr || read<const void*>(code, kTypeOfObject) != code_type_) continue;
            const auto* const name = read<Pointer>(code, layout_->file_name);
            if (name == checked) continue;
            checked = name;
            std::string file = text_of(name);
            // Names such as "<string>" and "<frozen runpy>" are not files.
            if (!file.starts_with('<') && !is_library_path(file)) return {{std::move(file), line_of(frame, code)}};
        }
        return std::nullopt;
    }

private:
    Pointer innermost_frame() const {
        Pointer holder = layout_ != nullptr && is_initialised_() != 0 ? thread_state_() : nullptr;
        if (holder != nullptr && layout_->c_frame) holder = read<Pointer>(holder, *layout_->c_frame);
        return holder != nullptr ? read<Pointer>(holder, layout_->current_frame) : nullptr;
    }

    int line_of(Pointer frame, Pointer code) const {
        const int offset =
            layout_->bytecode
                ? static_cast<int>(read<Pointer>(frame, layout_->instruction) - (code + *layout_->bytecode))
                : read<int>(frame, layout_->instruction) * kInstructionBytes;
        return std::max(line_at_(code, offset), 0);
    }

    std::string text_of(Pointer string) const {
        std::string text;
        for (s64 i = 0, length = length_(string); i < length; ++i) append_character(text, character_(string, i));
        return text;
    }

    const Layout* layout_ = find_layout();
    const void* code_type_ = symbol<void>("PyCode_Type");
    int (*is_initialised_)() = symbol<int()>("Py_IsInitialized");
    Pointer (*thread_state_)() = symbol<Pointer()>("PyGILState_GetThisThreadState");
    int (*line_at_)(Pointer, int) = symbol<int(Pointer, int)>("PyCode_Addr2Line");
    s64 (*length_)(Pointer) = symbol<s64(Pointer)>("PyUnicode_GetLength");
    u32 (*character_)(Pointer, s64) = symbol<u32(Pointer, s64)>("PyUnicode_ReadChar");
};

const Interpreter& interpreter() {
    static const Interpreter instance;
    return instance;
}

struct SharedLines {
    std::mutex mutex;
    std::map<std::thread::id, SourceLocation> by_thread;
};

/// Never destroyed, since frameworks free memory while the process exits.
SharedLines& shared_lines() {
    static auto* const lines = new SharedLines;
    return *lines;
}

}  // namespace

const void* python_interpreter() { return interpreter().address(); }

std::optional<SourceLocation> python_line() {
    if (python_interpreter() == nullptr) return std::nullopt;
    if (auto own = interpreter().user_line()) return own;
    auto& [mutex, by_thread] = shared_lines();
    const std::lock_guard lock(mutex);
    // With several, there is no telling which of them this thread works for.
    return by_thread.size() == 1 ? std::optional(by_thread.begin()->second) : std::nullopt;
}

void share_python_line() {
    const std::optional<SourceLocation> line = interpreter().user_line();
    auto& [mutex, by_thread] = shared_lines();
    const std::lock_guard lock(mutex);
    if (line) by_thread[std::this_thread::get_id()] = *line;
}

void stop_sharing_python_line() {
    auto& [mutex, by_thread] = shared_lines();
    const std::lock_guard lock(mutex);
    by_thread.erase(std::this_thread::get_id());
}

}  // namespace simt
