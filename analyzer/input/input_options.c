#include "analyzer/input/input_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include "dissect/base/text.h"
#include "dissect/base/url.h"

bool name_is_url(const char *name)
{
    return strncasecmp(name, "ws://", 5) == 0 || strncasecmp(name, "wss://", 6) == 0 ||
           strncasecmp(name, "http://", 7) == 0 || strncasecmp(name, "https://", 8) == 0;
}

bool input_is_url(const InputOptions *options)
{
    return !options->interface && options->name_count > 0 && name_is_url(options->names[0]);
}

bool input_is_live(const InputOptions *options)
{
    struct stat found;
    if (options->interface || input_is_url(options))
        return true;
    const char *name = options->names[0];
    return (strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, &found) : stat(name, &found)) == 0 &&
           !S_ISREG(found.st_mode);
}

const char *why_no_game(const InputOptions *options, const Outcome *outcome)
{
    if (outcome->saw_plain)
        return "no game that spritecap knows was found; to judge its plain WebSocket traffic, give "
               "--as websocket";
    if (options->dissect.audience != AUDIENCE_ALL)
        return "no game connection matches --sprites-off or --sprites-on, and any --path or "
               "--conn; 'spritecap report' lists those there are";
    if (options->dissect.path || options->dissect.connection)
        return "no game connection matches --path or --conn; 'spritecap report' lists those there "
               "are";
    return "no readable game traffic was found";
}
