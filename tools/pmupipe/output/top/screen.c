// SPDX-License-Identifier: MIT
#include <curses.h>
#include <err.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "base/array.h"
#include "screen.h"
#include "util/memory.h"
#include "util/terminal.h"
#include "util/text.h"

#define CONTROL_L	12
/* For the rest of an arrow key. The rings are not read meanwhile. */
#define ESCAPE_DELAY_MS	50

/* Those that end the program by default. record/signals.h makes the usual ones a request. */
static const int fatal_signals[] = {
	SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM,
	SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO, SIGPWR, SIGSYS,
};

static struct {
	SCREEN *curses;
	FILE *keys;		/* NULL if there are none */
	bool has_utf8;
	attr_t looks[LOOK_ALERT + 1];
	struct termios modes;	/* as they were found */
	char farewell[256];	/* what endwin() would send */
	int messages_fd;	/* stands in for stderr, or is -1 */
	int stderr_fd;
} screen;

void screen_check(void)
{
	const char *name = getenv("TERM") ?: "";
	int status;

	if (!isatty(STDOUT_FILENO))
		errx(EXIT_FAILURE,
		     "top needs a terminal, and standard output is none: use 'ssh -t', or for a file or a pipe 'pmupipe stat' or 'record'");
	if (setupterm(NULL, STDOUT_FILENO, &status) == ERR || !tigetstr("cup"))
		errx(EXIT_FAILURE,
		     "cannot draw on a terminal of type '%s': set TERM to one that this machine knows, like xterm",
		     for_terminal(name));
	del_curterm(cur_term);
}

/* endwin() is not safe here. */
static void on_fatal_signal(int signal)
{
	if (screen.curses && write(STDOUT_FILENO, screen.farewell, strlen(screen.farewell)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &screen.modes);
	raise(signal);
}

static int add_to_farewell(int byte)
{
	size_t length = strlen(screen.farewell);

	if (length + 1 < sizeof(screen.farewell))
		screen.farewell[length] = (char)byte;
	return byte;
}

static void catch_fatal_signals(void)
{
	static const char *const steps[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	const struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND };
	struct sigaction inherited;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		tputs(tigetstr(steps[i]) ?: "", 1, add_to_farewell);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &inherited) &&
		    inherited.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &action, NULL);
}

/* An error's message comes before exit(), and would vanish with the screen. */
static void hold_messages(void)
{
	screen.stderr_fd = dup(STDERR_FILENO);
	screen.messages_fd = screen.stderr_fd < 0 ? -1 : memfd_create("messages", 0);
	if (screen.messages_fd >= 0)
		dup2(screen.messages_fd, STDERR_FILENO);
}

static void release_messages(void)
{
	char text[1024];
	ssize_t length;

	if (screen.messages_fd < 0)
		return;
	dup2(screen.stderr_fd, STDERR_FILENO);
	for (off_t at = 0; (length = pread(screen.messages_fd, text, sizeof(text), at)) > 0;
	     at += length)
		fwrite(text, 1, length, stderr);
	close(screen.messages_fd);
	close(screen.stderr_fd);
}

static void choose_looks(void)
{
	if (!*style(STYLE_BOLD))
		return;
	screen.looks[LOOK_HEADING] = A_REVERSE;
	screen.looks[LOOK_CHOSEN] = A_BOLD;
	screen.looks[LOOK_ALERT] = A_BOLD;
	if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
		return;
	init_pair(LOOK_PLOT, COLOR_CYAN, -1);
	init_pair(LOOK_ALERT, COLOR_RED, -1);
	screen.looks[LOOK_PLOT] = COLOR_PAIR(LOOK_PLOT);
	screen.looks[LOOK_ALERT] |= COLOR_PAIR(LOOK_ALERT);
}

int screen_open(void)
{
	screen.keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	screen.has_utf8 = terminal_has_utf8() && MB_CUR_MAX > 1;
	tcgetattr(STDOUT_FILENO, &screen.modes);
	screen.curses = newterm(NULL, stdout, screen.keys ?: stdin);
	if (!screen.curses)
		errx(EXIT_FAILURE, "cannot set up the terminal: check TERM, LINES and COLUMNS");
	hold_messages();
	atexit(screen_close);
	catch_fatal_signals();

	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	curs_set(0);
	choose_looks();
	return screen.keys ? fileno(screen.keys) : -1;
}

void screen_close(void)
{
	if (!screen.curses)
		return;
	endwin();
	screen.curses = NULL;
	/* After a hangup there is no terminal to give back, which is no failure of ours. */
	clearerr(stdout);
	release_messages();
}

int screen_next_key(void)
{
	int key = screen.keys ? getch() : ERR;

	switch (key) {
	case ERR:
		return PRESSED_NOTHING;
	case KEY_LEFT:
		return PRESSED_LEFT;
	case KEY_RIGHT:
		return PRESSED_RIGHT;
	case KEY_UP:
		return PRESSED_UP;
	case KEY_DOWN:
		return PRESSED_DOWN;
	case KEY_PPAGE:
		return PRESSED_PAGE_UP;
	case KEY_NPAGE:
		return PRESSED_PAGE_DOWN;
	case CONTROL_L:
		clearok(curscr, true);
		return PRESSED_OTHER;
	default:
		return key < PRESSED_LEFT ? key : PRESSED_OTHER;
	}
}

int screen_width(void)
{
	return COLS;
}

int screen_height(void)
{
	return LINES;
}

bool screen_has_utf8(void)
{
	return screen.has_utf8;
}

void screen_begin(void)
{
	erase();
}

void screen_put(int y, int x, int width, enum look look, const char *bytes)
{
	char *safe = for_terminal(bytes);
	/* Another character set has control codes among the bytes of UTF-8. */
	char *text = screen.has_utf8 ? format("%s", safe) : as_ascii(safe);

	width = MIN(width, COLS - x);
	if (width > (int)strlen("..."))
		cut_to_width(text, width);
	if (x >= 0 && (int)text_width(text) <= width) {
		attrset(screen.looks[look]);
		mvaddstr(y, x, text);
	}
	free(text);
	free(safe);
}

void screen_put_right(int y, int end_x, enum look look, const char *ascii)
{
	int width = (int)strlen(ascii);

	if (end_x <= COLS)
		screen_put(y, end_x - width, width, look, ascii);
}

void screen_fill(int y, enum look look)
{
	attrset(A_NORMAL);
	mvhline(y, 0, ' ' | screen.looks[look], COLS);
}

void screen_show(void)
{
	refresh();
}
