#include "tui/curses/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "dissect/base/text.h"
#include "tui/curses/key_watch.h"
#include "tui/print/console.h"

/* Last, because it defines a macro for every capability, such as `lines`. */
#include <fcntl.h>
#include <term.h>

enum {
    ESCAPE_DELAY_MS = 25,
    DIRECT_COLORS = 1 << 24,
};

/* Signal handlers read this. */
static struct {
    FILE *keys;
    int fd;
    SCREEN *screen;
    struct termios modes;
    char undo[512]; /* what endwin() would send */
    size_t undo_size;
    volatile sig_atomic_t taken;

} terminal;

static void restore_at_once()
{
    if (!terminal.taken)
        return;
    terminal.taken = false;
    [[maybe_unused]] ssize_t written = write(STDOUT_FILENO, terminal.undo, terminal.undo_size);
    tcsetattr(terminal.fd, TCSANOW, &terminal.modes);
}

static void die_of(int number)
{
    restore_at_once();
    raise(number);
}

/* Only memory_exhausted() exits from under the view, and what it said went with the screen. */
static void restore_at_exit()
{
    if (!terminal.taken)
        return;
    restore_at_once();
    fputs("spritecap: out of memory\n", stderr);
}

static void catch_fatal_signals()
{
    static const int fatal[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE, SIGSEGV,
                                SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGSYS};
    struct sigaction dying = {.sa_handler = die_of, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &dying, nullptr);
    signal(SIGXFSZ, SIG_IGN); /* a spool that cannot grow is then an error like a full disk */
}

static int add_to_undo(int byte)
{
    if (terminal.undo_size < sizeof terminal.undo)
        terminal.undo[terminal.undo_size++] = (char)byte;
    return byte;
}

static void prepare_undo(bool mouse)
{
    const char *const steps[] = {mouse ? "\033[?1006;1000l" : nullptr,
                                 exit_attribute_mode,
                                 orig_pair,
                                 cursor_normal,
                                 keypad_local,
                                 exit_ca_mode};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i])
            tputs(steps[i], 1, add_to_undo);
}

static bool has_direct_color(const char *name)
{
    int status;
    if (setupterm(name, STDOUT_FILENO, &status) != OK)
        return false;
    bool direct = tigetnum("colors") >= DIRECT_COLORS;
    del_curterm(cur_term);
    return direct;
}

/* Terminals with direct colour mostly call themselves xterm-256color, and say so in COLORTERM. */
static Phrase terminal_name()
{
    const char *name = getenv("TERM"), *color = getenv("COLORTERM");
    name = name ? name : "";
    Phrase direct = phrase("%.*s-direct", (int)strcspn(name, "-"), name);
    bool claimed = color && (strcmp(color, "truecolor") == 0 || strcmp(color, "24bit") == 0);
    return claimed && has_direct_color(direct.text) ? direct : phrase("%s", name);
}

bool terminal_check(Error *error)
{
    return isatty(STDOUT_FILENO) ||
           fail(error, "the view needs a terminal, and standard output is not one; "
                       "`spritecap report` prints to a file or a pipe");
}

static bool start_curses(Error *error)
{
    Phrase name = terminal_name();
    terminal.screen = newterm(name.text, stdout, terminal.keys);
    if (terminal.screen && cursor_address)
        return true;
    if (terminal.screen)
        endwin();
    return fail(error, "the view cannot draw on the terminal type %s; set TERM, or use `report`",
                text_quote(bytes_of_text(name.text)).text);
}

bool terminal_open(Error *error)
{
    terminal.fd = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    int keys = terminal.fd < 0 ? -1 : key_watch_start(terminal.fd, restore_at_once);
    if (keys < 0)
        return fail(error, "the view cannot read keys from /dev/tty: %s", strerror(errno));
    terminal.keys = memory_checked(fdopen(keys, "r"));
    tcgetattr(terminal.fd, &terminal.modes);
    if (!start_curses(error))
        return false;
    prepare_undo(mousemask(BUTTON4_PRESSED | BUTTON5_PRESSED, nullptr) != 0);
    terminal.taken = true;
    atexit(restore_at_exit);
    console_on_forced_exit(restore_at_once);
    catch_fatal_signals();
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    mouseinterval(0);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    return true;
}

void terminal_close()
{
    endwin();
    terminal.taken = false;
    delscreen(terminal.screen);
    fclose(terminal.keys);
    key_watch_stop();
    close(terminal.fd);
}

static int wheel_key()
{
    MEVENT event = {};
    getmouse(&event);
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN;
    return SPECIAL(KEY_MOUSE);
}

int terminal_key()
{
    wint_t key;
    int status = get_wch(&key);
    if (status == ERR)
        return NO_PRESS;
    if (status == OK)
        return key == 0x7f || key == '\b' ? SPECIAL(KEY_BACKSPACE) : (int)key;
    if (key == KEY_MOUSE)
        return wheel_key();
    return key == KEY_ENTER ? PRESS_ENTER : SPECIAL((int)key);
}

bool terminal_wait(int fd, Nanos most)
{
    struct pollfd watched[] = {{fileno(terminal.keys), POLLIN}, {fd, POLLIN}};

    poll(watched, COUNT_OF(watched), (int)((most + MILLISECOND - 1) / MILLISECOND));
    return !(watched[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}
