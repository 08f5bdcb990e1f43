// Stands in front of the real OpenCL library, calls its first device a GPU, and goes wrong as the file
// that FAULT_FILE names says at that moment: "lost", "wrong", "build", "small" or "full".

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef intptr_t Word;
typedef int (*Call)(Word, Word, Word, Word, Word, Word, Word, Word, Word);
#define ARGUMENTS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i
#define PASS_ON ((Call)dlsym(RTLD_NEXT, __func__))(a, b, c, d, e, f, g, h, i)

static int is(const char *fault) {
    char text[16] = "";
    FILE *file = fopen(getenv("FAULT_FILE"), "r");
    if (file) fgets(text, sizeof text, file), fclose(file);
    return strcmp(text, fault) == 0;
}

int clGetDeviceInfo(ARGUMENTS) {
    const int status = PASS_ON, type = 0x1000, gpu = 4;
    if ((int)b == type && d) *(uint64_t *)d = gpu;
    return status;
}

int clBuildProgram(ARGUMENTS) { return is("build") ? -11 : PASS_ON; }

// The device is lost after some work, and stays so.
int clEnqueueNDRangeKernel(ARGUMENTS) {
    static _Atomic int launches;
    return is("lost") && ++launches > 3 ? -5 : PASS_ON;
}

int clEnqueueReadBuffer(ARGUMENTS) {
    const int status = PASS_ON;
    if (is("wrong")) memset((void *)f, 0, e / 2);
    return status;
}

void *clCreateBuffer(void *context, uint64_t flags, size_t size, void *host, int *status) {
    if (is("full") || (is("small") && size > 1 << 20)) return *status = -4, NULL;
    void *(*real)(void *, uint64_t, size_t, void *, int *) = dlsym(RTLD_NEXT, __func__);
    return real(context, flags, size, host, status);
}
