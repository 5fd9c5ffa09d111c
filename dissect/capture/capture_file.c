#include "dissect/capture/capture_file.h"

#include <inttypes.h>

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/capture/frames.h"
#include "dissect/codec/keylog.h"

static constexpr uint32_t PCAP_MICROSECONDS = 0xa1b2c3d4;
static constexpr uint32_t PCAP_NANOSECONDS = 0xa1b23c4d;
static constexpr uint32_t PCAPNG_SECTION = 0x0a0d0d0a;
static constexpr uint32_t PCAPNG_BYTE_ORDER = 0x1a2b3c4d;
static constexpr uint32_t PCAPNG_TLS_SECRETS = 0x544c534b;

enum {
    PCAP_HEADER_BYTES = 24,
    PCAP_RECORD_BYTES = 16,
    BLOCK_FRAMING_BYTES = 12,
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_PACKET = 6,
    BLOCK_SECRETS = 10,
    OPTION_TIME_RESOLUTION = 9,
    OPTION_TIME_OFFSET = 14,
};

typedef struct {
    uint32_t link_type;
    uint64_t ticks_per_second;
    uint64_t offset_seconds;
    uint32_t snap_length; /* 0 for none */
    double tick_nanos;
} InterfaceDescription;

struct CaptureFile {
    Dissector *dissector;
    Buffer carry;
    uint64_t offset, frames;
    Nanos last_time;
    bool has_header, is_pcapng, big_endian, damaged;
    Phrase damage;
    ARRAY(InterfaceDescription) interfaces;
};

ALWAYS_INLINE bool is_pcap_magic(uint32_t magic)
{
    return magic == PCAP_MICROSECONDS || magic == PCAP_NANOSECONDS;
}

ALWAYS_INLINE bool starts_with_magic(Bytes bytes)
{
    return bytes.size >= 4 &&
           (is_pcap_magic(load_u32le(bytes.data)) || is_pcap_magic(load_u32be(bytes.data)) ||
            load_u32le(bytes.data) == PCAPNG_SECTION);
}

bool capture_file_probe(Bytes head)
{
    return starts_with_magic(head);
}

CaptureFile *capture_file_new(Dissector *dissector)
{
    CaptureFile *file = NEW_APART(CaptureFile);
    file->dissector = dissector;
    file->frames = dissector_now(dissector).frame; /* numbers run on from an earlier file */
    return file;
}

ALWAYS_INLINE uint32_t u32(const CaptureFile *file, Cursor *cursor)
{
    return file->big_endian ? cursor_u32be(cursor) : cursor_u32le(cursor);
}

static uint16_t u16(const CaptureFile *file, Cursor *cursor)
{
    return file->big_endian ? cursor_u16be(cursor) : cursor_u16le(cursor);
}

static size_t give_up(CaptureFile *file, Phrase why)
{
    file->damaged = true;
    file->damage = phrase("at byte %" PRIu64 ", %s", file->offset, why.text);
    return 0;
}

static void deliver(CaptureFile *file, const InterfaceDescription *interface, Bytes bytes,
                    uint32_t full_size, bool untimed)
{
    Frame frame = {
        {++file->frames, file->last_time}, interface->link_type, bytes, full_size, untimed};
    capture_frame(file->dissector, &frame);
}

static void add_interface(CaptureFile *file, InterfaceDescription interface)
{
    interface.tick_nanos = (double)SECOND / (double)interface.ticks_per_second;
    PUSH(file->interfaces, interface);
}

/* Seconds wrap at 2^32, as in pcap, which keeps every difference of two times within Nanos. */
static Nanos time_of(const InterfaceDescription *interface, uint64_t seconds, uint64_t ticks)
{
    double fraction = (double)ticks * interface->tick_nanos;
    return (Nanos)(uint32_t)(seconds + interface->offset_seconds) * SECOND + (Nanos)fraction;
}

/* These return the size of the record that they read, or 0 if it is not all there. */
static size_t read_pcap_header(CaptureFile *file, Cursor cursor)
{
    if (cursor.left < PCAP_HEADER_BYTES)
        return 0;
    file->big_endian = is_pcap_magic(load_u32be(cursor.at));
    uint64_t ticks = u32(file, &cursor) == PCAP_NANOSECONDS ? 1'000'000'000 : 1'000'000;
    cursor_skip(&cursor, 16);
    file->interfaces.count = 0;
    add_interface(file, (InterfaceDescription){u32(file, &cursor) & 0xffff, ticks, 0});
    file->has_header = true;
    file->is_pcapng = false;
    return PCAP_HEADER_BYTES;
}

static size_t read_pcap_record(CaptureFile *file, Cursor cursor)
{
    if (cursor.left < PCAP_RECORD_BYTES)
        return 0;
    uint32_t seconds = u32(file, &cursor), ticks = u32(file, &cursor);
    uint32_t size = u32(file, &cursor), full_size = u32(file, &cursor);
    if (size > LIMIT_RECORD_BYTES)
        return give_up(file, phrase("a record claims %" PRIu32 " bytes, over the limit of %d", size,
                                    LIMIT_RECORD_BYTES));
    if (size > cursor.left)
        return 0;
    file->last_time = time_of(file->interfaces.items, seconds, ticks);
    deliver(file, file->interfaces.items, cursor_bytes(&cursor, size), full_size, false);
    return PCAP_RECORD_BYTES + size;
}

static uint64_t ticks_per_second(uint8_t resolution)
{
    uint64_t base = resolution & 0x80 ? 2 : 10, ticks = 1;
    for (unsigned i = 0; i < (resolution & 0x7fU) && ticks <= UINT64_MAX / base; i++)
        ticks *= base;
    return ticks;
}

static void read_interface(CaptureFile *file, Cursor body)
{
    InterfaceDescription interface = {u16(file, &body), 1'000'000, 0};
    cursor_skip(&body, 2);
    interface.snap_length = u32(file, &body);
    while (body.left) {
        uint16_t code = u16(file, &body), size = u16(file, &body);
        Cursor value = cursor_part(&body, (size + 3U) & ~3U);
        if (code == OPTION_TIME_RESOLUTION && value.left)
            interface.ticks_per_second = ticks_per_second(cursor_u8(&value));
        if (code == OPTION_TIME_OFFSET) {
            cursor_skip(&value, file->big_endian ? 4 : 0);
            interface.offset_seconds = u32(file, &value);
        }
    }
    if (file->interfaces.count < LIMIT_INTERFACES)
        add_interface(file, interface);
}

/* It has no time and no captured length, and its padding must not pass for data. */
static void read_simple_block(CaptureFile *file, Cursor body)
{
    uint32_t full_size = u32(file, &body);
    if (body.overrun || file->interfaces.count == 0) {
        give_up(file, phrase("a simple packet has no length or no interface"));
        return;
    }
    const InterfaceDescription *interface = file->interfaces.items;
    uint32_t size = interface->snap_length ? LESSER(full_size, interface->snap_length) : full_size;
    if (size > body.left) /* cut at some other length, so up to three bytes are padding */
        size = (uint32_t)(body.left - LESSER(body.left, 3));
    deliver(file, interface, cursor_bytes(&body, size), full_size, true);
}

static void read_packet_block(CaptureFile *file, uint32_t type, Cursor body)
{
    uint32_t index = type == BLOCK_PACKET ? u32(file, &body) : u16(file, &body);
    cursor_skip(&body, type == BLOCK_PACKET ? 0 : 2);
    uint64_t ticks = (uint64_t)u32(file, &body) << 32;
    ticks |= u32(file, &body);
    uint32_t size = u32(file, &body), full_size = u32(file, &body);
    Bytes bytes = cursor_bytes(&body, size);
    if (body.overrun || index >= file->interfaces.count) {
        give_up(file,
                phrase("%s", body.overrun ? "a packet is longer than its block"
                                          : "a packet names an interface that was not described"));
        return;
    }
    const InterfaceDescription *interface = &file->interfaces.items[index];
    file->last_time = time_of(interface, ticks / interface->ticks_per_second,
                              ticks % interface->ticks_per_second);
    deliver(file, interface, bytes, full_size, false);
}

static void read_secrets(CaptureFile *file, Cursor body)
{
    if (u32(file, &body) != PCAPNG_TLS_SECRETS)
        return;
    Bytes lines = cursor_bytes(&body, u32(file, &body));
    while (lines.size)
        keylog_add_line(dissector_keylog(file->dissector), bytes_split(&lines, '\n'));
}

static size_t read_block(CaptureFile *file, Cursor cursor)
{
    if (cursor.left < BLOCK_FRAMING_BYTES)
        return 0;
    if (load_u32le(cursor.at) == PCAPNG_SECTION) {
        file->big_endian = load_u32be(cursor.at + 8) == PCAPNG_BYTE_ORDER;
        if (!file->big_endian && load_u32le(cursor.at + 8) != PCAPNG_BYTE_ORDER)
            return give_up(file, phrase("a section has no byte order mark"));
    }
    uint32_t type = u32(file, &cursor), size = u32(file, &cursor);
    if (size < BLOCK_FRAMING_BYTES || size > LIMIT_RECORD_BYTES || size % 4)
        return give_up(file, phrase("a block claims %" PRIu32 " bytes", size));
    Cursor body = cursor_part(&cursor, size - BLOCK_FRAMING_BYTES);
    uint32_t closing_size = u32(file, &cursor);
    if (cursor.overrun)
        return 0;
    if (closing_size != size)
        return give_up(file, phrase("a block's two lengths differ"));
    if (type == PCAPNG_SECTION) {
        file->has_header = file->is_pcapng = true;
        file->interfaces.count = 0;
    } else if (type == BLOCK_INTERFACE) {
        read_interface(file, body);
    } else if (type == BLOCK_SIMPLE_PACKET) {
        read_simple_block(file, body);
    } else if (type == BLOCK_PACKET || type == BLOCK_OLD_PACKET) {
        read_packet_block(file, type, body);
    } else if (type == BLOCK_SECRETS) {
        read_secrets(file, body);
    }
    return size;
}

/* A pcap record starts with its second, which in 1975, 2011, 2055 and 2083 can look like a magic
 * number. What follows tells: a header has its version there, and a record its fraction and
 * lengths. */
static bool is_record_after_all(const CaptureFile *file, Bytes bytes)
{
    if (!file->has_header || file->is_pcapng)
        return false;
    if (bytes.size < PCAP_RECORD_BYTES)
        return true; /* either way, more must come first */
    const uint8_t *at = bytes.data;
    if (load_u32le(at) == PCAPNG_SECTION)
        return load_u32le(at + 8) != PCAPNG_BYTE_ORDER && load_u32be(at + 8) != PCAPNG_BYTE_ORDER;
    bool has_version = memcmp(at + 4, "\2\0\4\0", 4) == 0 || memcmp(at + 4, "\0\2\0\4", 4) == 0;
    return !has_version || load_u32le(at + 12) != 0;
}

/* A header may come at any record boundary, as it does after `cat a.pcap b.pcap`. */
ALWAYS_INLINE size_t read_record(CaptureFile *file, Bytes bytes)
{
    Cursor cursor = cursor_of(bytes);
    if (starts_with_magic(bytes) && !is_record_after_all(file, bytes))
        return load_u32le(bytes.data) == PCAPNG_SECTION ? read_block(file, cursor)
                                                        : read_pcap_header(file, cursor);
    if (!file->has_header)
        return bytes.size < 4 ? 0 : give_up(file, phrase("there is no pcap or pcapng header"));
    return file->is_pcapng ? read_block(file, cursor) : read_pcap_record(file, cursor);
}

static size_t read_records(void *context, Bytes bytes)
{
    CaptureFile *file = context;
    Bytes rest = bytes;
    for (size_t size; !file->damaged && (size = read_record(file, rest));) {
        rest = bytes_of(rest.data + size, rest.size - size);
        file->offset += size;
    }
    return file->damaged ? bytes.size : bytes.size - rest.size;
}

bool capture_file_feed(CaptureFile *file, Bytes piece)
{
    buffer_feed_records(&file->carry, piece, read_records, file);
    return !file->damaged;
}

CaptureEnding capture_file_finish(CaptureFile *file, Phrase *why)
{
    CaptureEnding ending = CAPTURE_WHOLE;
    if (!file->has_header)
        ending = CAPTURE_UNREADABLE;
    else if (file->damaged)
        ending = CAPTURE_DAMAGED;
    else if (file->carry.size)
        ending = CAPTURE_CUT;
    *why = file->damaged
               ? file->damage
               : phrase("it ends %zu byte%s into its %s", file->carry.size,
                        plural(file->carry.size), file->has_header ? "last record" : "header");
    buffer_free(&file->carry);
    free(file->interfaces.items);
    free(file);
    return ending;
}
