// Training's matrix products and updates for AVX-512, with every rounding where NumPy and OpenBLAS
// have it. faster.py builds this, and checks it against the package bit by bit.
#include <immintrin.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define EACH(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { DEPTH = 448, ROWS = 400 };  // OpenBLAS rounds a sum after at most DEPTH terms
typedef struct { float *velocity, scale, momentum, decay; } Update;

static float panel[(DEPTH + 16) * 128] __attribute__((aligned(64)));
static float values[ROWS][DEPTH + 16];
static int places[ROWS][DEPTH + 16], counts[ROWS];

static int depth(int left) {
    return left >= 2 * DEPTH ? DEPTH : left > DEPTH ? (left / 2 + 15) / 16 * 16 : left;
}

INLINE __mmask16 first(int n) { return n >= 16 ? 0xffff : n <= 0 ? 0 : (1 << n) - 1; }

INLINE void transpose(__m512 *r) {
    __m512 t[16];
    EACH(i, 8) {
        t[2 * i] = _mm512_unpacklo_ps(r[2 * i], r[2 * i + 1]);
        t[2 * i + 1] = _mm512_unpackhi_ps(r[2 * i], r[2 * i + 1]);
    }
    EACH(i, 4) EACH(j, 2) {
        r[4 * i + 2 * j] = _mm512_shuffle_ps(t[4 * i + j], t[4 * i + j + 2], 0x44);
        r[4 * i + 2 * j + 1] = _mm512_shuffle_ps(t[4 * i + j], t[4 * i + j + 2], 0xee);
    }
    EACH(i, 2) EACH(j, 4) {
        t[8 * i + j] = _mm512_shuffle_f32x4(r[8 * i + j], r[8 * i + j + 4], 0x88);
        t[8 * i + j + 4] = _mm512_shuffle_f32x4(r[8 * i + j], r[8 * i + j + 4], 0xdd);
    }
    EACH(j, 8) {
        r[j] = _mm512_shuffle_f32x4(t[j], t[j + 8], 0x88);
        r[j + 8] = _mm512_shuffle_f32x4(t[j], t[j + 8], 0xdd);
    }
}

// Copy k rows and n columns of B, whose strides are `down` and `across`, into the panel.
INLINE void pack(const float *B, long down, long across, int k, int n, int width) {
    if (across == 1) {
        for (int l = 0; l < k; l++) EACH(j, width / 16) {
            __builtin_prefetch(B + (l + 12) * down + 16 * j);
            __m512 x = _mm512_maskz_loadu_ps(first(n - 16 * j), B + l * down + 16 * j);
            _mm512_store_ps(panel + l * width + 16 * j, x);
        }
        return;
    }
    for (int j = 0; j < n; j += 16) for (int l = 0; l < k; l += 16) {
        __m512 r[16];
        EACH(i, 16) {
            __builtin_prefetch(B + (j + i + 16) * across + l, 0, 2);
            r[i] = _mm512_maskz_loadu_ps(j + i < n ? first(k - l) : 0, B + (j + i) * across + l);
        }
        transpose(r);
        EACH(i, 16) _mm512_store_ps(panel + (l + i) * width + j, r[i]);
    }
}

INLINE void tile(int rows, int vectors, const float *A, long down, long across, int k, int n,
                 float *C, long N, int add, const Update *update, float *u) {
    __m512 sum[5][4];
    EACH(i, rows) EACH(j, vectors) sum[i][j] = _mm512_setzero_ps();
    EACH(i, rows) EACH(j, vectors + 1) {
        __builtin_prefetch(C + i * N + 16 * j, 1, 2);
        if (update) __builtin_prefetch(u + i * N + 16 * j, 1, 2);
    }
    _Pragma("GCC unroll 2") for (int l = 0; l < k; l++) {
        __m512 b[4];
        EACH(j, vectors) b[j] = _mm512_load_ps(panel + l * 64 + 16 * j);
        EACH(i, rows) {
            __m512 a = _mm512_set1_ps(A[i * down + l * across]);
            EACH(j, vectors) sum[i][j] = _mm512_fmadd_ps(a, b[j], sum[i][j]);
        }
    }
    EACH(i, rows) EACH(j, vectors) {
        __mmask16 m = first(n - 16 * j);
        long at = i * N + 16 * j;
        __m512 x = sum[i][j], old = _mm512_maskz_loadu_ps(add || update ? m : 0, C + at);
        if (update) {
            x = _mm512_maskz_loadu_ps(m, u + at) * update->momentum + x * update->scale;
            x -= update->decay * old;
            _mm512_mask_storeu_ps(u + at, m, x);
        }
        _mm512_mask_storeu_ps(C + at, m, old + x);
    }
}

// C = A B, or with a velocity, C moves by a step of momentum along scale × A B (K ≤ DEPTH).
void dense(int M, int N, int K, const float *A, long ad, long aa, const float *B, long bd, long ba,
           float *C, float *velocity, float scale, float momentum, float decay) {
    Update update = {velocity, scale, momentum, decay}, *given = velocity ? &update : 0;
    for (int l = 0, k; l < K; l += k) {
        k = depth(K - l);
        for (int j = 0; j < N; j += 64) {
            int n = MIN(64, N - j);
            pack(B + l * bd + j * ba, bd, ba, k, n, 64);
            for (int i = 0, rows; i < M; i += rows) {
                rows = M - i >= 5 ? 5 : 1;
                long at = (long)i * N + j;
#define TILE(r, v) tile(r, v, A + i * ad + l * aa, ad, aa, k, n, C + at, N, l, given, velocity + at)
                if (rows == 1) TILE(1, 4);
                else if (n <= 16) TILE(5, 1);
                else TILE(5, 4);
            }
        }
    }
}

// C = A B, skipping the zeros of A (M ≤ ROWS).
void sparse(int M, int N, int K, const float *A, const float *B, long bd, long ba, float *C) {
    __m512i ramp = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (int l = 0, k; l < K; l += k) {
        k = depth(K - l);
        for (int i = 0; i < M; i++) {
            int count = 0;
            for (int c = 0; c < k; c += 16) {
                __m512 a = _mm512_maskz_loadu_ps(first(k - c), A + (long)i * K + l + c);
                __mmask16 m = _mm512_cmpneq_ps_mask(a, _mm512_setzero_ps());
                __m512i place = _mm512_slli_epi32(_mm512_add_epi32(ramp, _mm512_set1_epi32(c)), 7);
                _mm512_storeu_ps(values[i] + count, _mm512_maskz_compress_ps(m, a));
                _mm512_storeu_si512(places[i] + count, _mm512_maskz_compress_epi32(m, place));
                count += __builtin_popcount(m);
            }
            counts[i] = count;
        }
        for (int j = 0; j < N; j += 128) {
            int n = MIN(128, N - j);
            pack(B + l * bd + j * ba, bd, ba, k, n, 128);
            for (int i = 0; i < M; i++) {
                __m512 sum[8];
                EACH(v, 8) sum[v] = _mm512_setzero_ps();
                for (int c = 0; c < counts[i]; c++) {
                    __m512 a = _mm512_set1_ps(values[i][c]);
                    const __m512 *b = (__m512 *)(panel + places[i][c]);
                    EACH(v, 8) sum[v] = _mm512_fmadd_ps(a, b[v], sum[v]);
                }
                EACH(v, 8) {
                    __mmask16 m = first(n - 16 * v);
                    float *to = C + (long)i * N + j + 16 * v;
                    _mm512_mask_storeu_ps(to, m, _mm512_maskz_loadu_ps(l ? m : 0, to) + sum[v]);
                }
            }
        }
    }
}

// The logistic function, before and after NumPy's exp.
void exponent(int M, int N, float *restrict x, const float *restrict bias, float factor) {
    for (int i = 0; i < M; i++, x += N) for (int j = 0; j < N; j++) {
        float y = (bias[j] + x[j]) * factor;
        y = y > -22 ? y : -22;
        x[j] = y < 22 ? y : 22;
    }
}

void squash(int n, float *x) {
    for (int i = 0; i < n; i++) x[i] = 1 / (x[i] + 1);
}

// r = 1 where r < p, and 0 elsewhere.
int draw(int n, float *restrict r, const float *restrict p) {
    int ones = 0;
    for (int i = 0; i < n; i++) ones += r[i] < p[i], r[i] = r[i] < p[i];
    return ones;
}

// A step of momentum along scale × gradient.
void move(int n, float *restrict theta, float *restrict u, const float *restrict gradient,
          float scale, float momentum) {
    for (int i = 0; i < n; i++) theta[i] += u[i] = u[i] * momentum + gradient[i] * scale;
}
