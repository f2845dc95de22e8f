#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmupipe top, as a user sees it in tmux.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# CPU 1 is for what is being watched.
taskset -p 1 $$ >/dev/null
export LANG=C.UTF-8
socket=$(mktemp -u)
tmux() {
	command tmux -S "$socket" "$@"
}

# One server for all cases: it takes a second to start.
tmux -f /dev/null new-session -d -s keeper 'exec sleep 1000'
trap 'tmux kill-server; rm -f "$socket"' EXIT

# Ends what the case has started.
clean_up() {
	tmux kill-session -t top || :
	# shellcheck disable=SC2086 # a list
	kill ${started-} 2>/dev/null || :
}

background() {
	"$@" &
	started="${started-} $!"
}

# launch ARGUMENTS [PREFIX]: then the shell notes the status, and whether the modes are as before.
launch() {
	trap clean_up EXIT
	cat >job <<-EOF
		trap : INT
		modes=\$(stty -g)
		echo before
		${2-} sh -c 'echo \$\$ >pid; exec pmupipe top -d 300ms $1'
		status=\$?
		[ "\$(stty -g)" = "\$modes" ] && echo "status \$status, restored"
		exec sleep 1000
	EOF
	tmux new-session -d -s top -x 80 -y 24 -c "$PWD" 'exec sh job'
}

press() {
	tmux send-keys -t top "$@"
}

# shows PATTERN...: waits for one screen that has them all, and leaves it in the file "screen".
shows() {
	deadline=''
	while IFS=. read -r now _ </proc/uptime && [ "$now" -lt "${deadline:=$((now + 30))}" ]; do
		tmux capture-pane -p -t top >screen
		missing=$(awk 'BEGIN { for (i = 1; i < ARGC; i++) wanted[ARGV[i]]; ARGC = 1 }
			{ for (pattern in wanted) if ($0 ~ pattern) seen[pattern] }
			END { for (pattern in wanted) if (!(pattern in seen)) print pattern }' "$@" <screen)
		[ -n "$missing" ] || return 0
		sleep 0.1
	done
	fail "never shown: '$missing' in $(cat screen)"
}

# ends_with STATUS [PATTERN]: the screen, the cursor and the modes are as they were found.
ends_with() {
	# After a resize, tmux may have scrolled the old screen away.
	shows "^status $1, restored" "${2-^before}"
	[ "$(tmux display -p -t top '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}')" = 010 ] ||
		fail "the terminal is still set up for top"
}

first_thread() {
	sed -n '/^Threads/{n;s/ .*//p;}' screen
}

it_shows_who_runs_where_and_obeys_its_keys() {
	background taskset -c 1 "$helpers/spin" 1000000000000
	launch '-e cycles,l1d_cache -M topdown -C 1'
	# The emulator has no cache events.
	shows '^CPU 1 .*██ +100.0%' "^spin +$! +$! +(99|100)\.[0-9]%" '^Metrics.* of CPU 1 ' \
		'^cycles/s +(999M|1G) .*██' '^l1d_cache/s +n/a +n/a$' 'n/a not counted' \
		'^Functions ' '^main +~(99|100)\.[0-9]%' \
		'^backend_stalled_cycles +0.00 .*▁▁'
	lacks screen '^CPU 0'
	tmux capture-pane -e -p -t top >colours
	holds colours '\[36m'

	background taskset -c 1 "$helpers/named_threads" dozer
	shows '^dozer'
	press Space
	shows '^PAUSED'
	[ "$(first_thread)" = spin ] || fail "the busiest is not first: $(cat screen)"
	cp screen paused
	sleep 0.7
	shows '^PAUSED'
	cmp screen paused
	press r
	shows 'least first'
	[ "$(first_thread)" != spin ] || fail "the busiest is still first: $(cat screen)"
	press r Left Space Tab Tab Tab
	shows '^pmupipe top.* by stall_backend/s' '^Threads.* stall_backend/s'
	lacks screen '^Cores'

	for size in '1 -y 1' '9 -y 3' '200 -y 2' '30 -y 8'; do
		# shellcheck disable=SC2086 # several words
		tmux resize-window -t top -x $size \; send-keys -t top Tab Down NPage Right
	done
	tmux resize-window -t top -x 100 -y 30 \; send-keys -t top Tab Tab Tab
	shows '^Metrics.{89}peak$' '^Cores' '^spin'
	press q
	ends_with 0 restored
}

names_stay_text_and_a_process_is_followed_to_its_end() {
	# shellcheck disable=SC2016 # for that shell
	background sh -c '"$@" & echo $! >child; wait' - "$helpers/named_threads" \
		"$(printf '\033[2Ja')" "$(printf 'b\nc')" "$(printf '\377\302')" '日本é' '%s%n",'
	launch "-e cycles -p $!" NO_COLOR=1
	shows '^\\x1b\[2Ja  ' '^b\\x0ac  ' '^\\xff\\xc2  ' '^%s%n",  ' "of process $! " \
		'^日本é {2,}[0-9]+ +[0-9]+ +[0-9.]+% +[0-9.]+[kMG]$'
	lacks screen '^(tmux|pmupipe  )'
	tmux capture-pane -e -p -t top >colours
	lacks colours "$(printf '\033')"
	kill "$(cat child)"
	ends_with 0
	holds screen "^pmupipe: process $! has ended"
}

# A loss is on the screen for one interval only.
keep_overflowing() {
	read -r top <pid
	until [ -e enough ]; do
		kill -STOP "$top"
		taskset -c 1 "$helpers/named_threads" --brief 50
		kill -CONT "$top"
		sleep 0.4
	done
}

estimates_and_losses_are_marked() {
	launch '-e cycles:u,cycles:k,r11,r11:u,r11:k,cpu_cycles,cycles,r23 --buffer-size 8K -C 1' LANG=C
	shows '^[a-z0-9_:]+/s +>?~[0-9.]+[MG] .*#' '~ an estimate'
	background keep_overflowing
	shows 'switches were lost.*--buffer-size' ' >[0-9.]+%'
	touch enough
	wait $!
	kill -QUIT "$(cat pid)"
	ends_with 131
}

resident_kib() {
	awk '/^RssAnon/ { print $2 }' "/proc/$(cat pid)/status"
}

memory_does_not_grow_with_threads_that_have_ended() {
	# The table of addresses is of a fixed size, but its pages are touched one by one.
	launch '--no-pc -e cycles -d 100ms -C 1'
	shows '^CPU 1'
	before=''
	for _ in 1 2 3 4 5 6; do
		taskset -c 1 "$helpers/named_threads" --brief 300
		sleep 0.3
		after=$(resident_kib)
		before=${before:-$after}
	done
	# To keep them all would take over 200 KiB.
	[ $((after - before)) -lt 140 ] || fail "from $before to $after KiB"
	press C-c
	ends_with 130
}

what_cannot_work_gets_one_message() {
	refused 1 'needs a terminal' pmupipe top
	refused 2 'from 100ms to 1h' pmupipe top -d 0.01
	refused 2 'give -p PID' pmupipe top ls
	launch '' TERM=dumb
	ends_with 1
	holds screen "terminal of type 'dumb'"
}

run_cases it_shows_who_runs_where_and_obeys_its_keys \
	names_stay_text_and_a_process_is_followed_to_its_end estimates_and_losses_are_marked \
	memory_does_not_grow_with_threads_that_have_ended what_cannot_work_gets_one_message
