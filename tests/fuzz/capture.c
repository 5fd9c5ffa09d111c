/* pcap and pcapng, link layers, IP and fragments. */
#include "dissect/capture/capture_file.h"
#include "dissect/capture/frames.h"
#include "tests/fuzz/target.h"
#include "tests/support/pcapng.h"

static void run(Bytes input)
{
    Dissector *dissector = dissector_new(&(DissectOptions){}, checking_sink(input));
    CaptureFile *file = capture_file_new(dissector);
    for (size_t step = 1 + input.size % 251; input.size; step *= 2) {
        capture_file_feed(file, bytes_head(input, step));
        input = bytes_skip(input, step);
    }
    Phrase why;
    capture_file_finish(file, &why);
    capture_finish(dissector);
    dissector_free(dissector);
}

static void seed_session(Talk *talk)
{
    add_seed(talk_pcap(talk));
    add_seed(pcapng_of(dice_below(2), talk, LITERAL("CLIENT_RANDOM 00 00\n")));
}

static void seed()
{
    for_each_file("samples/*.pcap", add_seed);
    for_each_session(seed_session);
    Bytes tcp = make_hex("c350 1f90 00000001 00000000 5018 ffff 00000000 82020405");
    Bytes ethernet = JOIN(make_zeros(12), make_hex("8100 0001 86dd"));
    Bytes addresses = JOIN(make_be(1, 8), make_be(1, 8), make_be(1, 8), make_be(2, 8));
    add_seed(JOIN(
        pcapng_section(false),
        pcapng_interface(false, LINK_ETHERNET,
                         make_hex("0900 0100 09000000 0e00 0800 0100000000000000")),
        pcapng_packet(false, 0, 1,
                      JOIN(ethernet, make_hex("60000000 0020 00 40"), addresses,
                           make_hex("2c00000000000000 0600 0001 00000007"), bytes_head(tcp, 16))),
        pcapng_packet(false, 0, 2,
                      JOIN(ethernet, make_hex("60000000 0010 2c 40"), addresses,
                           make_hex("0600 0010 00000007"), bytes_skip(tcp, 16)))));
}

const Target target_capture = {"capture", run, seed};
