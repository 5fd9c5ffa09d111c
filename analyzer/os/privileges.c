#include "analyzer/os/privileges.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dissect/base/text.h"

const char *privileges_advice()
{
    return "Run it with sudo, or allow it once with: sudo setcap cap_net_raw+ep \"$(command -v "
           "spritecap)\"";
}

static bool drop_capabilities()
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{}};
    return syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

static const struct passwd *user_to_become(bool keep_files)
{
    const char *sudo_uid = getenv("SUDO_UID");
    int64_t uid = 0;
    if (sudo_uid && text_to_integer(bytes_of_text(sudo_uid), &uid) && uid > 0)
        return getpwuid((uid_t)uid);
    return keep_files ? nullptr : getpwnam("nobody");
}

void privileges_give_file(int fd)
{
    const struct passwd *user = geteuid() == 0 ? user_to_become(true) : nullptr;
    if (user && fchown(fd, user->pw_uid, user->pw_gid) != 0)
        errno = 0; /* a file system without owners; the file is still written */
}

bool privileges_drop(bool keep_files, Error *error)
{
    const struct passwd *user = geteuid() == 0 ? user_to_become(keep_files) : nullptr;
    /* Root in a user namespace may have no other id to take (EINVAL, EPERM), and is no real root.
     */
    if (user &&
        (initgroups(user->pw_name, user->pw_gid) != 0 || setgid(user->pw_gid) != 0 ||
         setuid(user->pw_uid) != 0) &&
        errno != EINVAL && errno != EPERM)
        return fail(error, "cannot give up root: %s", strerror(errno));
    return drop_capabilities() || fail(error, "cannot give up capabilities: %s", strerror(errno));
}
