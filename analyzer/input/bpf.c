#include "analyzer/input/bpf.h"

#include "analyzer/os/libpcap.h"
#include "dissect/capture/link.h"

typedef struct {
    uint32_t link_type;
    struct bpf_program code;
} Program;

struct Bpf {
    const char *expression;
    ARRAY(Program) programs;
    Error error;
};

static const Program *program_for(Bpf *bpf, uint32_t link_type)
{
    FOR_EACH (program, bpf->programs)
        if (program->link_type == link_type)
            return program;
    if (bpf->error.text[0])
        return nullptr;
    pcap_t *pcap =
        memory_checked(libpcap.open_dead(link_type == LINK_RAW ? DLT_RAW : (int)link_type, 262144));
    Program program = {.link_type = link_type};
    bool compiled =
        libpcap.compile(pcap, &program.code, bpf->expression, 1, PCAP_NETMASK_UNKNOWN) == 0;
    if (compiled)
        PUSH(bpf->programs, program);
    else
        fail(&bpf->error, "-f '%s': %s", bpf->expression, libpcap.geterr(pcap));
    libpcap.close(pcap);
    return compiled ? &LAST(bpf->programs) : nullptr;
}

Bpf *bpf_new(const char *expression, Error *error)
{
    if (!libpcap_load(error))
        return nullptr;
    Bpf *bpf = NEW(Bpf);
    bpf->expression = expression;
    program_for(bpf, LINK_ETHERNET);
    if (bpf_is_sound(bpf, error))
        return bpf;
    bpf_free(bpf);
    return nullptr;
}

void bpf_free(Bpf *bpf)
{
    if (!bpf)
        return;
    FOR_EACH (program, bpf->programs)
        libpcap.freecode(&program->code);
    free(bpf->programs.items);
    free(bpf);
}

bool bpf_accepts(Bpf *bpf, const Frame *frame)
{
    /* libpcap would look for this system's number for IPv6 in a loopback header, and the capture
     * may be another's. */
    bool is_loopback = frame->link_type == LINK_NULL || frame->link_type == LINK_LOOP;
    uint32_t skipped = is_loopback ? LOOPBACK_HEADER_BYTES : 0;
    const Program *program = program_for(bpf, is_loopback ? LINK_RAW : frame->link_type);
    Bytes bytes = bytes_skip(frame->bytes, skipped);
    struct pcap_pkthdr header = {.caplen = (uint32_t)bytes.size,
                                 .len = frame->full_size - LESSER(skipped, frame->full_size)};
    return program && libpcap.offline_filter(&program->code, &header, bytes.data);
}

bool bpf_is_sound(const Bpf *bpf, Error *error)
{
    return !bpf->error.text[0] || fail(error, "%s", bpf->error.text);
}
