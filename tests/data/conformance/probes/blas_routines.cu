// Every cuBLAS routine on exact data, with special scalars, with each argument wrong in turn, and in every type.
// flags: -O1 -lcublas -ldl
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "blas_probe.h"

// A parameter's name says what kind of value it gets. After a colon comes its type: P of the inputs, Q of the output,
// R the real type of P, S of a scalar. "[]" marks an array of pointers, and "=P" is the enumerator of type P.
struct Family {
    const char *names, *parameters;
    enum Data { Integers, Divisors, Fractions } data = Integers;
};
#define GEMM "transa transb m n k alpha "
const Family kFamilies[] = {
    {"Snrm2_v2 Dnrm2_v2 Scnrm2_v2 Dznrm2_v2 Sasum_v2 Dasum_v2 Scasum_v2 Dzasum_v2", "n x incx result:R", Family::Fractions},
    {"Isamax_v2 Idamax_v2 Icamax_v2 Izamax_v2 Isamin_v2 Idamin_v2 Icamin_v2 Izamin_v2", "n x incx index"},
    {"Sdot_v2 Ddot_v2 Cdotu_v2 Cdotc_v2 Zdotu_v2 Zdotc_v2", "n x incx y:P incy result"},
    {"?scal_v2", "n alpha x incx"},
    {"Csscal_v2 Zdscal_v2", "n alpha:R x incx"},
    {"?axpy_v2", "n alpha x incx y incy"},
    {"?copy_v2 ?swap_v2", "n x incx y incy"},
    {"Srot_v2 Drot_v2 Crot_v2 Zrot_v2", "n x incx y incy c:R s"},
    {"Csrot_v2 Zdrot_v2", "n x incx y incy c:R s:R"},
    {"Srotm_v2 Drotm_v2", "n x incx y incy param"},
    {"?rotg_v2", "a b c:R s", Family::Fractions},
    {"Srotmg_v2 Drotmg_v2", "d1 d2 a b param", Family::Fractions},
    {"?gemv_v2", "trans m n alpha A lda x incx beta y incy"},
    {"?gbmv_v2", "trans m n kl ku alpha A lda x incx beta y incy"},
    {"?trmv_v2 ?trsv_v2", "uplo trans diag n A lda x incx", Family::Divisors},
    {"?tbmv_v2 ?tbsv_v2", "uplo trans diag n k A lda x incx", Family::Divisors},
    {"?tpmv_v2 ?tpsv_v2", "uplo trans diag n A x incx", Family::Divisors},
    {"?symv_v2 Chemv_v2 Zhemv_v2", "uplo n alpha A lda x incx beta y incy"},
    {"Ssbmv_v2 Dsbmv_v2 Chbmv_v2 Zhbmv_v2", "uplo n k alpha A lda x incx beta y incy"},
    {"Sspmv_v2 Dspmv_v2 Chpmv_v2 Zhpmv_v2", "uplo n alpha A x incx beta y incy"},
    {"Sger_v2 Dger_v2 Cgeru_v2 Cgerc_v2 Zgeru_v2 Zgerc_v2", "m n alpha x incx y incy C ldc"},
    {"?syr_v2", "uplo n alpha x incx C ldc"},
    {"Cher_v2 Zher_v2", "uplo n alpha:R x incx C ldc"},
    {"Sspr_v2 Dspr_v2 Chpr_v2 Zhpr_v2", "uplo n alpha:R x incx C"},
    {"?syr2_v2 Cher2_v2 Zher2_v2", "uplo n alpha x incx y incy C ldc"},
    {"Sspr2_v2 Dspr2_v2 Chpr2_v2 Zhpr2_v2", "uplo n alpha x incx y incy C"},
    {"?gemvBatched HSHgemvBatched HSSgemvBatched TSTgemvBatched TSSgemvBatched", "trans m n alpha A[] lda x[] incx beta y[] incy batch"},
    {"?gemvStridedBatched HSHgemvStridedBatched HSSgemvStridedBatched TSTgemvStridedBatched TSSgemvStridedBatched",
     "trans m n alpha A lda stride x incx stride beta y incy step batch"},
    {"?gemm_v2 Hgemm Cgemm3m Zgemm3m", GEMM "A lda B ldb beta C ldc"},
    {"?gemmBatched HgemmBatched Cgemm3mBatched", GEMM "A[] lda B[] ldb beta C[] ldc batch"},
    {"?gemmStridedBatched HgemmStridedBatched Cgemm3mStridedBatched", GEMM "A lda stride B ldb stride beta C ldc step batch"},
    {"SgemmGroupedBatched DgemmGroupedBatched", GEMM "A[] lda B[] ldb beta C[] ldc groups size"},
    {"?syrk_v2", "uplo trans n k alpha A lda beta C ldc"},
    {"Cherk_v2 Zherk_v2", "uplo trans n k alpha:R A lda beta:R C ldc"},
    {"?syr2k_v2 ?syrkx", "uplo trans n k alpha A lda B ldb beta C ldc"},
    {"Cher2k_v2 Zher2k_v2 Cherkx Zherkx", "uplo trans n k alpha A lda B ldb beta:R C ldc"},
    {"?symm_v2 Chemm_v2 Zhemm_v2", "side uplo m n alpha A lda B ldb beta C ldc"},
    {"?trsm_v2", "side uplo trans diag m n alpha A lda B ldb", Family::Divisors},
    {"?trsmBatched", "side uplo trans diag m n alpha A[] lda B[] ldb batch", Family::Divisors},
    {"?trmm_v2", "side uplo trans diag m n alpha A lda B ldb C ldc"},
    {"?geam", "transa transb m n alpha A lda beta C ldc B ldb"},
    {"?dgmm", "side m n A lda x incx C ldc"},
    {"?tpttr", "uplo n A C ldc"},
    {"?trttp", "uplo n A lda C"},
    {"?getrfBatched", "n A[] lda pivots infos batch", Family::Fractions},
    {"?getrsBatched", "trans n k A[] lda pivots B[] ldb info batch", Family::Divisors},
    {"?getriBatched", "n A[] lda pivots C[] ldc infos batch", Family::Divisors},
    {"?matinvBatched", "n A[] lda C[] ldc infos batch", Family::Fractions},
    {"?geqrfBatched", "m n A[] lda C[] info batch", Family::Fractions},
    {"?gelsBatched", "trans m n k A[] lda C[] ldc info infos batch", Family::Fractions},
    {"Nrm2Ex AsumEx", "n x =P incx result =S =E", Family::Fractions},
    {"IamaxEx IaminEx", "n x =P incx index"},
    {"DotEx DotcEx", "n x =P incx y =Q incy result =S =E"},
    {"ScalEx", "n alpha =S x =P incx =E"},
    {"AxpyEx", "n alpha =S x =P incx y =Q incy =E"},
    {"CopyEx SwapEx", "n x =P incx y =Q incy"},
    {"RotEx", "n x =P incx y =Q incy c s =S =E"},
    {"RotmEx", "n x =P incx y =Q incy param =S =E"},
    {"SgemmEx CgemmEx Cgemm3mEx", GEMM "A =P lda B =P ldb beta C =Q ldc"},
    {"GemmEx", GEMM "A =P lda B =P ldb beta C =Q ldc compute algo"},
    {"GemmBatchedEx", GEMM "A[] =P lda B[] =P ldb beta C[] =Q ldc batch compute algo"},
    {"GemmStridedBatchedEx", GEMM "A =P lda stride B =P ldb stride beta C =Q ldc step batch compute algo"},
    {"GemmGroupedBatchedEx", GEMM "A[] =P lda B[] =P ldb beta C[] =Q ldc groups size compute"},
    // Of these, only the _64 forms are recorded.
    {"CsyrkEx Csyrk3mEx", "uplo trans n k alpha A =P lda beta C =Q ldc"},
    {"CherkEx Cherk3mEx", "uplo trans n k alpha:R A =P lda beta:R C =Q ldc"},
};

using Words = std::vector<std::string>;
using Settings = std::map<std::string, double>;

Words split(const char* text) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words.push_back(word);
    return words;
}
bool starts(const std::string& text, const char* prefix) { return text.rfind(prefix, 0) == 0; }
bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }
bool among(const std::string& word, const char* list) { return strstr(list, (" " + word + " ").c_str()); }

cublasHandle_t handle;
Arena* arena;
const int output = dup(1), nowhere = open("/dev/null", O_WRONLY);

struct Routine {
    const Family& family;
    std::string name;
    Type p = F32, q = F32, s = F32, e = F32;
    int compute = CUBLAS_COMPUTE_32F;
    Words parameters = split(family.parameters);
    void* function = dlsym(RTLD_DEFAULT, ("cublas" + name).c_str());
    bool wide = contains(name, "_64"), grouped = contains(name, "Grouped");

    // Every parameter of cuBLAS is an integer or a pointer, so one signature calls them all.
    int invoke(const long* a) const {
        using L = long;
        return ((int (*)(L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L))function)(
            a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15], a[16], a[17],
            a[18], a[19], a[20], a[21], a[22], a[23]);
    }

    static long integer(const std::string& word, Random& random) {
        if (starts(word, "trans")) return random(0, 2);
        if (among(word, " uplo side diag ")) return random(0, 1);
        if (among(word, " kl ku ")) return random(0, 2);
        if (starts(word, "ld")) return random(6, 8);
        if (starts(word, "inc")) return random(1, 2) * (random(0, 2) ? 1 : -1);
        if (word == "stride") return random(0, 3) ? 48 : 0;
        if (word == "step") return 48;
        if (word == "batch") return random(1, 3);
        if (word == "size") return random(1, 2);
        if (word == "groups") return 2;
        if (word == "algo") return -1;
        return random(1, 5);
    }

    double element(size_t i, const Type& type, Random& random, int& part) const {
        if (family.data == Family::Integers) return random(-3, 3);
        if (family.data == Family::Fractions) return random(-100, 100) / 16.0;
        if (i % type.parts == 0) part = random(0, type.parts - 1);
        return int(i % type.parts) == part ? random(1, 2) * (random(0, 1) ? 1 : -1) : 0;
    }

    long argument(std::string word, Random& random, const Settings& fixed, bool on_host) const {
        if (word[0] == '=') return (word[1] == 'P' ? p : word[1] == 'Q' ? q : word[1] == 'S' ? s : e).id;
        if (word == "compute") return fixed.count(word) ? fixed.at(word) : compute;
        const bool array = contains(word, "[]"), real = contains(word, ":R");
        word = word.substr(0, word.find_first_of(":["));
        if (fixed.count("null " + word)) return 0;
        const bool is_fixed = fixed.count(word);
        const double value = is_fixed ? fixed.at(word) : 0;
        if (among(word, " A B C x y ")) {
            const Type& type = word == "C" || word == "y" ? q : p;
            int part = 0;
            char* start = arena->add(word, type, 192, [&](size_t i) { return is_fixed ? value : element(i, type, random, part); });
            const int step = 48 * type.size();
            return long(array ? arena->add_pointers({start + 2 * step, start, start + 3 * step, start + step}) : start);
        }
        if (among(word, " alpha beta a b c s d1 d2 result param ")) {
            const Type& type = !real ? s : s.bytes == 8 ? F64 : F32;
            return long(arena->add(word, type, 5, [&](size_t i) -> double {
                if (is_fixed) return i % type.parts ? 0 : value;
                if (word == "param" && i == 0) return random(-2, 1);
                return word[0] == 'd' ? random(1, 40) / 8.0 : random(1, 3) * (random(0, 1) ? 1 : -1);
            }, on_host));
        }
        if (word == "index") return long(arena->add(word, wide ? I64 : I32, 2, [](size_t) { return -7; }, on_host));
        if (starts(word, "info")) return long(arena->add(word, I32, 4, [](size_t) { return 77; }, word == "info"));
        if (word == "pivots") {
            // Each row is swapped with itself or a later one.
            const int n = std::max(1, int(fixed.at("n")));
            return long(arena->add(word, I32, 16, [&](size_t i) { return random(i % n + 1, n); }));
        }
        const auto next = [&](size_t) { const long drawn = integer(word, random); return is_fixed ? long(value) : drawn; };
        if (!grouped || word == "groups") return next(0);
        return long(arena->add(word, wide && !starts(word, "trans") ? I64 : I32, 2, next, true));
    }

    // Returns the status, and adds it and the results to the hash.
    int call(Random& random, Settings fixed, bool on_host, Hash* hash) const {
        if (contains(family.parameters, "pivots")) fixed.insert({"n", random(1, 5)});
        if (contains(name, "gels")) fixed.insert({"trans", 0});
        arena->clear();
        long arguments[24] = {fixed.count("null handle") ? 0 : long(handle)};
        for (size_t i = 0; i < parameters.size(); i++) arguments[i + 1] = argument(parameters[i], random, fixed, on_host);
        arena->upload();
        cublasSetPointerMode(handle, on_host ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE);
        // NVIDIA's library describes some bad arguments on standard output.
        fflush(stdout), dup2(nowhere, 1);
        const int status = invoke(arguments);
        fflush(stdout), dup2(output, 1);
        if (!hash) return status;
        if (details) {
            printf("\n  %s %s %d:", name.c_str(), on_host ? "host" : "device", status);
            for (size_t i = 0; i < parameters.size(); i++)
                if (labs(arguments[i + 1]) < 1000) printf(" %s=%ld", parameters[i].c_str(), arguments[i + 1]);
        }
        hash->add(status);
        arena->hash_changes(*hash, family.data == Family::Fractions ? 3.7 : 1024);
        if (details) printf("\n");
        return status;
    }

    bool has(const char* word) const {
        for (const std::string& parameter : parameters)
            if (parameter.substr(0, parameter.find_first_of(":[")) == word) return true;
        return false;
    }

    void trials(const char* label, int count, const Settings& fixed) const {
        Random random(name + label);
        Hash hash;
        for (int i = 0; i < count; i++) call(random, fixed, i % 2 == 0, &hash);
        printf(" %s=%04x", label, hash.digest());
    }

    // Matrices that a scalar of zero leaves out are full of NaNs. Trials are left out where a GPU departs from BLAS in no
    // regular way: most routines read A even if alpha is zero, and some change a matrix when there is nothing to compute.
    void results() const {
        printf("%s:", name.c_str());
        trials("any", wide ? 4 : 16, {});
        if (!wide) {
            const char *input = has("A") ? "A" : "x", *output = has("C") ? "C" : "y";
            const bool irregular = (contains(name, "her") && has("k")) || contains(name, "gels");
            if (has("alpha") && (contains(name, "geam") || !(has("m") || has("uplo")))) trials("alpha0", 4, {{"alpha", 0}, {input, NAN}});
            if (has("beta")) trials("beta0", 4, {{"beta", 0}, {output, NAN}});
            if (has("beta") && !irregular) trials("identity", 4, {{"alpha", 0}, {"beta", 1}});
            if (has("m") && !irregular) trials("m0", 4, {{"m", 0}});
            if (has("n")) trials("n0", 4, {{"n", 0}});
            if (has("k") && !irregular) trials("k0", 4, {{"k", 0}});
            if (has("incx") && !contains(name, "swap") && !contains(name, "Swap") && !contains(name, "ot")) trials("inc0", 2, {{"incx", 0}});
            if (has("pivots")) trials("unpivoted", 4, {{"null pivots", 1}});
            if (contains(name, "getr") && has("infos")) trials("singular", 4, {{"A", 0}, {"n", 1}});
            if (has("a")) trials("a0", 2, {{"a", 0}}), trials("b0", 2, {{"b", 0}});
        }
        puts("");
    }

    // Gives the status, and the info of a routine that follows LAPACK.
    std::string refusal(Settings fixed) const {
        fixed.insert({{"m", 3}, {"n", 4}, {"k", 5}, {"kl", 1}, {"ku", 2}, {"incx", 1}, {"incy", 1}, {"lda", 8}, {"ldb", 8}, {"ldc", 8},
                      {"trans", 0}, {"transa", 0}, {"transb", 0}, {"side", 0}, {"uplo", 0}, {"batch", 2}});
        Random random(name);
        std::string result = std::to_string(call(random, fixed, true, nullptr));
        for (const Arena::Buffer& b : arena->buffers)
            if (b.name == "info") result += "i" + std::to_string(int(Arena::at(arena->host.data(), b, 0)));
        return result;
    }

    void misuses() const {
        std::string line = " handle:" + refusal({{"null handle", 1}}).substr(0, 1);
        const auto attempt = [&](const std::string& word, int value) {
            line += " " + word + "=" + std::to_string(value) + ":" + refusal({{word, value}});
        };
        for (const std::string& word : parameters) {
            if (starts(word, "trans")) attempt(word, 1), attempt(word, 2);
            if (starts(word, "trans") && !contains(name, "gemv")) attempt(word, 3), attempt(word, 9);
            if (among(word, " uplo side diag ")) attempt(word, 2);
            if (among(word, " m n k kl ku batch groups size ")) attempt(word, -1);
            if (among(word, " batch groups size incy ") || word == "incx") attempt(word, 0);
            if (word == "algo") attempt(word, 5), attempt(word, 99), attempt(word, 50), attempt(word, -2);
            if (word == "compute") attempt(word, 3);
            if (!starts(word, "ld")) continue;
            attempt(word, 0);
            // The least leading dimension: as it is, transposed and on the right, and for an empty matrix.
            const int transposed = contains(name, "her") ? 2 : 1;
            for (Settings shape : {Settings{}, {{"trans", transposed}, {"transa", 1}, {"transb", 1}, {"side", 1}}, {{"m", 0}, {"n", 0}, {"k", 0}}}) {
                for (shape[word] = 0; shape[word] < 8 && refusal(shape)[0] != '0';) shape[word]++;
                line += "," + std::to_string(int(shape[word]));
            }
        }
        printf("%s refuses:%s\n", name.c_str(), line.c_str());
    }

    // Prints each combination of types that works, and each whose status is not "not supported".
    void types() {
        const std::vector<Type> all{F16, BF16, F32, F64, C16, CB16, C32, C64, I8, CI8, U8, I32};
        const auto choices = [&](const char* variable, const Type& only) {
            return contains(family.parameters, variable) ? all : std::vector{only};
        };
        const bool level1 = has("x");
        const Type scalar = s;
        printf("%s takes:", name.c_str());
        for (int c : has("compute") ? std::vector{64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79} : std::vector{0})
            for (const Type& tp : all)
                for (const Type& tq : choices("=Q", tp))
                    for (const Type& ts : choices("=S", scalar))
                        for (const Type& te : choices("=E", F32)) {
                            if (level1 && has("incy") && contains(family.parameters, "=E") && tp.id != tq.id) continue;
                            if (contains(family.parameters, "=E") && (!tp.exponent || !ts.exponent || !te.exponent)) continue;
                            p = tp, q = tq, s = ts, e = te, compute = c;
                            if (c) s = c < 66 ? F16 : c == 72 || c == 73 ? I32 : c == 70 || c == 71 || c == 79 ? (q.parts == 2 ? C64 : F64) : q.parts == 2 ? C32 : F32;
                            std::string label = p.name;
                            if (contains(family.parameters, "=Q")) label += std::string(">") + q.name;
                            if (contains(family.parameters, "=S")) label += std::string("/") + s.name;
                            if (contains(family.parameters, "=E")) label += std::string("/") + e.name;
                            if (c) label += "/" + std::to_string(c);
                            Random random(name + label);
                            Hash hash;
                            const Settings shape{{"m", 4}, {"n", 4}, {"k", 4}, {"lda", 8}, {"ldb", 8}, {"ldc", 8}, {"incx", 2},
                                                 {"trans", 0}, {"transa", 1}, {"transb", 0}};
                            const int status = call(random, shape, true, nullptr);
                            if (status == 0) call(random, shape, true, &hash), printf(" %s=%04x", label.c_str(), hash.digest());
                            else if (status != CUBLAS_STATUS_NOT_SUPPORTED) printf(" %s:%d", label.c_str(), status);
                        }
        puts("");
    }
};

Routine typed(const Family& family, const std::string& name) {
    Routine r{family, name};
    char letter = name[0];
    if (starts(name, "Scn") || starts(name, "Sca") && name[3] == 's' || starts(name, "Ic")) letter = 'C';
    else if (starts(name, "Dz") || starts(name, "Iz")) letter = 'Z';
    else if (starts(name, "Id")) letter = 'D';
    else if (contains(name, "Ex") && !starts(name, "Cg") && !starts(name, "Cs") && !starts(name, "Ch")) letter = 'S';
    r.p = r.q = r.s = letter == 'D' ? F64 : letter == 'C' ? C32 : letter == 'Z' ? C64 : letter == 'H' ? F16 : letter == 'T' ? BF16 : F32;
    if (name[1] == 'S') r.s = F32, r.q = name[2] == 'S' ? F32 : r.p;
    return r;
}

// The arguments, if any, are a part and a number of parts, to run only that share of the families.
int main(int argc, char** argv) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (cublasCreate(&handle)) return 1;
    Arena memory;
    arena = &memory;
    for (const Family& family : kFamilies) {
        if (argc == 3 && (&family - kFamilies) % atoi(argv[2]) != atoi(argv[1])) continue;
        for (const std::string& pattern : split(family.names))
            for (char letter : std::string(pattern[0] == '?' ? "SDCZ" : pattern.substr(0, 1))) {
                const std::string name = letter + pattern.substr(1);
                Routine routine = typed(family, name);
                routine.results();
                // A GPU's batched gemv checks too little, and crashes.
                if (!details && !(contains(name, "gemv") && routine.has("batch"))) routine.misuses();
                if (contains(name, "Ex")) routine.types();
                if (!routine.has("a") && !routine.has("info") && !routine.has("infos") && !contains(name, "tt")) typed(family, name + "_64").results();
                fflush(stdout);
            }
    }
    cudaFree(memory.device);
    return cublasDestroy(handle);
}
