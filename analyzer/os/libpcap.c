#include "analyzer/os/libpcap.h"

#include <dlfcn.h>

Libpcap libpcap;

bool libpcap_load(Error *error)
{
    void *library = dlopen(LIBPCAP_SONAME, RTLD_NOW);
#define FIND(name) &&(libpcap.name = dlsym(library, "pcap_" #name))
    return (library LIBPCAP_FUNCTIONS(FIND)) || fail(error, "cannot load libpcap: %s", dlerror());
#undef FIND
}
