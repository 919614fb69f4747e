// Compiles with dxcompiler.dll, under wgpu's flags, what each line of standard input names: FILE ENTRY PROFILE.
// For each it prints "ok", or "failed" and DXC's messages, on one line.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

// MinGW has no dxcapi.h, so these are the few parts of it that are needed.
static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

typedef struct {
    const void *text;
    size_t size;
    UINT code_page;
} Source;

#define UNKNOWN_METHODS \
    void *query, *add_reference; \
    ULONG (*release)(void *);

typedef const struct {
    UNKNOWN_METHODS
    const char *(*bytes)(void *);
    size_t (*size)(void *);
} *Blob;

typedef const struct {
    UNKNOWN_METHODS
    HRESULT (*status)(void *, HRESULT *);
    void *code;
    HRESULT (*errors)(void *, Blob **);
} *Result;

typedef const struct {
    UNKNOWN_METHODS
    HRESULT (*compile)(void *, const Source *, const wchar_t **, UINT32, void *, const GUID *, Result **);
} *Compiler;

typedef HRESULT (*Create)(const GUID *, const GUID *, Compiler **);

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "dxc: could not %s\n", what);
        exit(2);
    }
}

static Source read_source(const wchar_t *path) {
    static char text[1 << 22];
    FILE *file = _wfopen(path, L"rb");
    require(file != NULL, "open a shader");
    size_t size = fread(text, 1, sizeof text, file);
    require(feof(file), "read a shader whole");
    fclose(file);
    return (Source){text, size, CP_UTF8};
}

static void print_errors(Result *result) {
    Blob *errors;
    require(SUCCEEDED((*result)->errors(result, &errors)), "get the messages");
    const char *text = (*errors)->bytes(errors);
    for (size_t at = 0; at < (*errors)->size(errors) && text[at]; at++) {
        putchar(text[at] == '\n' ? ' ' : text[at]);
    }
}

int main(void) {
    Create create = (Create)(void *)GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    Compiler *compiler;
    require(create && SUCCEEDED(create(&COMPILER_CLASS, &COMPILER_3, &compiler)), "load dxcompiler.dll");

    wchar_t path[256], entry[256], profile[256];
    while (wscanf(L"%255ls %255ls %255ls", path, entry, profile) == 3) {
        const wchar_t *flags[] = {L"-E", entry, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
        Source source = read_source(path);
        Result *result;
        HRESULT status;
        require(SUCCEEDED((*compiler)->compile(compiler, &source, flags, ARRAYSIZE(flags), NULL, &RESULT, &result)) &&
                    SUCCEEDED((*result)->status(result, &status)),
                "run the compiler");
        fputs(SUCCEEDED(status) ? "ok" : "failed\t0 ", stdout);
        if (FAILED(status)) {
            print_errors(result);
        }
        putchar('\n');
        (*result)->release(result);
    }
}
