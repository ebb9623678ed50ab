// c = 2 * a * b + 1, in a shape that constants give.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 1;
layout(constant_id = 2) const uint N = 1;
layout(constant_id = 3) const uint K = 1;
layout(binding = 0) buffer A { float16_t a[]; };
layout(binding = 1) buffer B { float16_t b[]; };
layout(binding = 2) buffer C { float c[]; };

void main() {
    coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> left;
    coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> right;
    coopMatLoad(left, a, 0, K, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, b, 0, N, gl_CooperativeMatrixLayoutRowMajor);
    coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator> sum =
        coopMatMulAdd(left, right, coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(0.5));
    const int last = sum.length() - 1;
    for (int i = 0; i <= last; i++) sum[i] *= 2;
    coopMatStore(sum, c, 0, N, gl_CooperativeMatrixLayoutRowMajor);
}
