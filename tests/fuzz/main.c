/* fuzzer --list | --target=NAME [--seeds=DIR] [libFuzzer's arguments]. Run it from the root of the
 * repository. */
#include <glob.h>

#include "analyzer/os/files.h"
#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/map/map.h"
#include "tests/fuzz/target.h"

/* NOLINTBEGIN(misc-use-internal-linkage): libFuzzer calls them */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* NOLINTEND(misc-use-internal-linkage) */

static const Target *const targets[] = {
    &target_capture, &target_tcp,    &target_tls,    &target_websocket, &target_http2,
    &target_quic,    &target_http3,  &target_sprite, &target_hytopia,   &target_documents,
    &target_har,     &target_pasted, &target_filter, &target_snappy,    &target_map,
};

static const Target *target;
static const char *name = "", *seed_folder;

[[noreturn]] static void stop(const char *why)
{
    fprintf(stderr, "fuzzer: %s\n", why);
    exit(2);
}

const char *target_name()
{
    return name;
}

void add_seed(Bytes seed)
{
    static unsigned count;
    Buffer *path = arena_buffer();
    Error error;
    buffer_printf(path, "%s/seed-%03u", seed_folder, count++);
    if (!folder_make(seed_folder, &error) || !file_write(buffer_text(path), seed, &error))
        stop(error.text);
}

void for_each_file(const char *pattern, void (*use)(Bytes content))
{
    glob_t found;
    if (glob(pattern, 0, nullptr, &found) != 0)
        stop("the samples are not found; run it from the root of the repository");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Buffer *content = arena_buffer();
        Error error;
        if (!file_read(found.gl_pathv[i], LIMIT_RECORD_BYTES, content, &error))
            stop(error.text);
        use(buffer_bytes(content));
    }
    globfree(&found);
}

Bytes make_piece(uint8_t control, Bytes bytes)
{
    bytes = bytes_head(bytes, UINT16_MAX);
    return JOIN(make_le(control, 1), make_le(bytes.size, 2), bytes);
}

void for_each_piece(Bytes input, void (*use)(void *context, uint8_t control, Bytes bytes),
                    void *context)
{
    for (Cursor cursor = cursor_of(input); cursor.left;) {
        uint8_t control = cursor_u8(&cursor);
        size_t size = cursor_u16le(&cursor);
        Bytes bytes = cursor_bytes(&cursor, LESSER(size, cursor.left));
        uint8_t *copy = memory_resize(nullptr, GREATER(bytes.size, 1), 1);
        use(context, control, bytes_of(memcpy(copy, bytes.data, bytes.size), bytes.size));
        free(copy);
    }
}

[[noreturn]] static void list_targets()
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        puts(targets[i]->name);
    for (const MapFormat *const *format = map_formats; *format; format++)
        puts((*format)->name);
    exit(0);
}

/* libFuzzer leaves arguments that start with two dashes alone. */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    for (int i = 1; i < *count; i++) {
        Bytes value = bytes_of_text((*arguments)[i]), option = bytes_split(&value, '=');
        if (bytes_is(option, "--list"))
            list_targets();
        if (bytes_is(option, "--target"))
            name = (const char *)value.data;
        if (bytes_is(option, "--seeds"))
            seed_folder = (const char *)value.data;
    }
    target = map_format_by_name(bytes_of_text(name)) ? &target_map : nullptr;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i]->name, name) == 0)
            target = targets[i];
    if (!target)
        stop("give --target=NAME; --list shows the names");
    if (seed_folder)
        target->seed();
    arena_clear();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(size ? bytes_of(data, size) : NO_BYTES);
    return 0;
}
