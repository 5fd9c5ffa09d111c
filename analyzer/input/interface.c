/* Live capture through libpcap. */
#include "analyzer/input/interface.h"

#include "analyzer/input/source.h"
#include "analyzer/os/libpcap.h"
#include "analyzer/os/privileges.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "dissect/capture/frames.h"
#include "dissect/capture/link.h"

enum {
    /* Half a second at 1 Gbit/s, and many times the largest init seen. */
    KERNEL_BUFFER_BYTES = 64 * MIB,
    DELIVERY_MILLISECONDS = 40,
    FRAMES_A_STEP = 256,
};

/* The kernel may hold a frame back for two of its delivery periods. */
static constexpr Nanos KERNEL_LAG = 3 * DELIVERY_MILLISECONDS * MILLISECOND;

typedef struct {
    Source source;
    Dissector *dissector;
    pcap_t *pcap;
    uint32_t link_type;
    uint64_t frames;
    unsigned drops_told;
    Nanos next_check, stop_time, last_time;
} Interface;

static void on_frame(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    Interface *interface = (void *)context;
    interface->last_time = header->ts.tv_sec * SECOND + header->ts.tv_usec * 1000;
    dissector_earn(interface->dissector, header->caplen);
    capture_frame(interface->dissector, &(Frame){{++interface->frames, interface->last_time},
                                                 interface->link_type,
                                                 bytes_of(bytes, header->caplen),
                                                 header->len});
}

static void check_drops(Interface *interface)
{
    struct pcap_stat stats;
    if (libpcap.stats(interface->pcap, &stats) != 0 || stats.ps_drop == interface->drops_told)
        return;
    dissector_note(
        interface->dissector, FINDING_CAPTURE_DROPPED,
        "the kernel dropped %u frames; narrow the capture with -f, as in -f 'tcp port 8080'",
        stats.ps_drop - interface->drops_told);
    interface->drops_told = stats.ps_drop;
}

static RunStatus step(void *state, Error *error)
{
    Interface *interface = state;
    Nanos now = clock_wall();
    if (interface->source.stopping && !interface->stop_time)
        interface->stop_time = now;
    int count = libpcap.dispatch(interface->pcap, FRAMES_A_STEP, on_frame, (u_char *)interface);
    if (count == PCAP_ERROR) {
        fail(error, "the capture failed: %s", libpcap.geterr(interface->pcap));
        return RUN_FAILED;
    }
    Nanos seen_until = count > 0 ? interface->last_time : now - KERNEL_LAG;
    bool done = interface->source.stopping && seen_until >= interface->stop_time;
    if (done || now >= interface->next_check) {
        interface->next_check = now + 250 * MILLISECOND;
        check_drops(interface);
        capture_tick(interface->dissector, seen_until);
    }
    if (done)
        return RUN_DONE;
    return count > 0 ? RUN_BUSY : RUN_IDLE;
}

static void free_interface(void *state)
{
    Interface *interface = state;
    libpcap.close(interface->pcap);
    free(interface);
}

static bool activate(pcap_t *pcap, const InputOptions *options, Error *error)
{
    const char *name = options->interface;
    libpcap.set_promisc(pcap, !options->not_promiscuous);
    libpcap.set_buffer_size(pcap, KERNEL_BUFFER_BYTES);
    libpcap.set_timeout(pcap, DELIVERY_MILLISECONDS);
    int status = libpcap.activate(pcap);
    if (status == PCAP_ERROR_PERM_DENIED)
        return fail(error,
                    "no permission to capture on %s.\n%s\nOr pipe it in: sudo tcpdump -i %s -U -w "
                    "- | spritecap -",
                    name, privileges_advice(), name);
    if (status == PCAP_ERROR_PROMISC_PERM_DENIED)
        return fail(error, "no permission to make %s promiscuous; -p captures without that", name);
    if (status == PCAP_ERROR_NO_SUCH_DEVICE)
        return fail(error, "there is no interface %s; --list-interfaces shows them", name);
    return status >= 0 ||
           fail(error, "cannot capture on %s: %s", name,
                *libpcap.geterr(pcap) ? libpcap.geterr(pcap) : libpcap.statustostr(status));
}

static bool set_filter(pcap_t *pcap, const char *expression, Error *error)
{
    struct bpf_program program = {};
    bool set =
        !expression || (libpcap.compile(pcap, &program, expression, 1, PCAP_NETMASK_UNKNOWN) == 0 &&
                        libpcap.setfilter(pcap, &program) == 0);
    libpcap.freecode(&program);
    return set || fail(error, "-f '%s': %s", expression, libpcap.geterr(pcap));
}

Source *interface_open(const InputOptions *options, Dissector *dissector, Error *error)
{
    if (!libpcap_load(error))
        return nullptr;
    char why[PCAP_ERRBUF_SIZE];
    pcap_t *pcap = libpcap.create(options->interface, why);
    if (!pcap) {
        fail(error, "cannot capture on %s: %s", options->interface, why);
        return nullptr;
    }
    if (!activate(pcap, options, error) || !set_filter(pcap, options->capture_filter, error) ||
        (libpcap.setnonblock(pcap, 1, why) != 0 &&
         !fail(error, "cannot capture on %s: %s", options->interface, why)) ||
        !privileges_drop(options->writes_files, error)) {
        libpcap.close(pcap);
        return nullptr;
    }
    Interface *interface = NEW(Interface);
    int link_type = libpcap.datalink(pcap);
    *interface = (Interface){.source = {.state = interface,
                                        .step = step,
                                        .free = free_interface,
                                        .fd = libpcap.get_selectable_fd(pcap),
                                        .progress = -1,
                                        .live = true},
                             .dissector = dissector,
                             .pcap = pcap,
                             .link_type = link_type == DLT_RAW ? LINK_RAW : (uint32_t)link_type};
    return &interface->source;
}

bool interfaces_list(Buffer *out, Error *error)
{
    if (!libpcap_load(error))
        return false;
    char why[PCAP_ERRBUF_SIZE];
    pcap_if_t *all;
    if (libpcap.findalldevs(&all, why) != 0)
        return fail(error, "cannot list the interfaces: %s", why);
    for (const pcap_if_t *each = all; each; each = each->next) {
        const char *kind = each->flags & PCAP_IF_LOOPBACK ? "Loopback" : "";
        buffer_printf(out, "%-18s %-5s %s\n", each->name, each->flags & PCAP_IF_UP ? "up" : "down",
                      each->description ? each->description : kind);
    }
    libpcap.freealldevs(all);
    return true;
}
