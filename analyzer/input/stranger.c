#include "analyzer/input/stranger.h"

#include "dissect/base/text.h"
#include "dissect/map/reader.h"

#define MAGIC(text) {(const uint8_t *)(text), sizeof(text) - 1}
#define CONVERT "; convert it with: editcap -F pcapng IN OUT"

static const struct {
    Bytes magic;
    const char *advice;
} known[] = {
    {MAGIC("\xfd"
           "7zXZ"),
     "is compressed with xz; pipe it in: xzcat FILE | spritecap -"},
    {MAGIC("BZh"), "is compressed with bzip2; pipe it in: bzcat FILE | spritecap -"},
    {MAGIC("\x04\x22\x4d\x18"), "is compressed with LZ4; pipe it in: lz4cat FILE | spritecap -"},
    {MAGIC("PK\3\4"),
     "is a ZIP archive; unpack it, or export a HAR file if it is a Fiddler or Charles session"},
    {MAGIC("\x89PNG"), "is a PNG picture; give a capture of the traffic that carried it"},
    {MAGIC("GMBU"), "is a Network Monitor capture" CONVERT},
    {MAGIC("snoop\0"), "is a snoop capture" CONVERT},
    {MAGIC("\x34\xcd\xb2\xa1"), "is a modified pcap" CONVERT},
    {MAGIC("version https://git-lfs"),
     "is a Git LFS pointer; fetch the real file with: git lfs pull"},
    {MAGIC("<"), "is an HTML or XML page, perhaps a server's error page saved in place of the "
                 "file; download it again"},
    {MAGIC("{"), "is JSON, but neither a HAR file nor a known map; to check it as a map, name the "
                 "format with --as"},
    {MAGIC("["), "seems to be a JSON array, which is neither a HAR file nor a known map; save a "
                 "HAR or a capture"},
};

static bool is_text(Bytes head)
{
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] < '\t')
            return false;
    return utf8_is_valid(bytes_head(head, 32));
}

const char *describe_stranger(Bytes head)
{
    head = bytes_head(head, 4096);
    if (map_is_legacy_chunks(head))
        return "seems to be an early .chunks.bin, which has no magic and no counts and cannot be "
               "read without guessing; "
               "write it again with a current plugin";
    Bytes start = text_trim(text_skip_bom(head));
    if (start.size == 0)
        return "is empty but for white space";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (bytes_start_with(head, known[i].magic) || bytes_start_with(start, known[i].magic))
            return known[i].advice;
    if (bytes_contain(head, "CLIENT_RANDOM ") || bytes_contain(head, "_TRAFFIC_SECRET"))
        return "is a TLS key log; give it with --keylog, beside a capture";
    if (bytes_contain(head, "Flags [") || bytes_contain(head, " Seq="))
        return "is the printed output of tcpdump or tshark; record the frames themselves with -w "
               "FILE";
    if (is_text(head))
        return "is text, but not a HAR file, a map, or a packet in hex or base64; record traffic "
               "with: tcpdump -w FILE";
    return "is not a capture, a HAR file, a map or a packet that can be recognised; if it is a "
           "packet, name its protocol with --as";
}
