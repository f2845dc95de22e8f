# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# shellcheck disable=SC2154 # check.sh sets helpers
# Written captures that the tests of several outputs share. Each goes to a.pmu.

# words BYTES TEXT: printf's %b of TEXT, padded with zeros, as numbers of 32 bits.
words() {
	{ printf %b "$2"; head -c "$1" /dev/zero; } | head -c "$1" | od -An -v -tu4 | tr '\n' ' '
}

# span_packets TID NAME START END [INSTRUCTIONS]: a chunk with one run, from process 7.
span_packets() {
	echo "chunk 8 0xc0430000 160 0 0 0 0 0xc0440000 32 $1 1 0 1 $(words 16 instructions)" \
		"0xc0450000 48 1 0 $(words 40 "$2")" \
		"0xc0460000 40 1 0 $3 0 $4 0 $(($# > 4)) 0 ${5-0} 0"
}

# As printf's %b takes them. A thread's name has at most 15 bytes.
awkward_names() {
	cat <<-'END'
		say "a", 'b'\\
		two\nlines
		</script><b>
		<!--<script>
		=1+1
		\0033[31mred
		bad\0377\0300
		caf\0303\0251 &amp;
	END
}

# What a person should read for each.
# shellcheck disable=SC2034 # for the tests
awkward_texts='["say \"a\", '\''b'\''\\", "two\\x0alines", "</script><b>", "<!--<script>", "=1+1",
	"\\x1b[31mred", "bad\\xff\\xc0", "caf\u00e9 &amp;"]'

# Each name is that of a thread, which runs for 2 ms, and of its span. The first thread is
# preempted by the others, so that a finding has names in it.
awkward_scene() {
	awkward_names | {
		printf '%s\n' 'header 1' 'cores 0 pmu 0' 'event 0 1 8 instructions' \
			'state 1000000 2000000 0 0'
		tid=10 now=1000000
		while IFS= read -r text; do
			echo "packet 0xc0060000 $now 0 7 $tid 1 0 1 0 1 0 0 0 $(words 16 "$text")"
			printf '%s\n' "departure $((tid == 11 ? 3 : 4))" "switch $now 7 $tid 0" \
				"sample $((now + 2000000)) 0 1000"
			spans="$spans$(span_packets $tid "$text" $now $((now + 1900000)) 900)|"
			tid=$((tid + 1)) now=$((now + 2000000))
		done
		printf '%s\n' "switch $now 7 10 0" "sample $((now + 2000000)) 0 1000" 'ring 0' \
			'chunk 7 7 0 0 0 0 0'
		echo "$spans" | tr '|' '\n' | join_chunks
		echo end
	} | "$helpers/write_capture" >a.pmu
}

# write_capture gives a client only one chunk.
join_chunks() {
	printf 'chunk 8'
	sed 's/^chunk 8//' | tr -d '\n'
	echo
}

# Ten milliseconds, sampled each one, with 2 G cycles and 1 G instructions a second.
#   CPU 0  "app" runs, but is preempted by "rival" from 2 to 4 ms. Ticks are lost from 6 to 9 ms.
#   CPU 1  "other" runs. Instructions lose their counter at 4 ms. It is offline from 6 to 8 ms.
#   CPU 2  idles, and the events take turns: instructions count only from 0 to 4 ms, at half pace.
# "app" has the spans "short" from 0.5 to 1 ms, and "long" from 4 to 9 ms.
eventful_scene() {
	{
		cat <<-END
			header 1
			cores 0 pmu 0-2
			event 0 3 0x11 cycles
			event 1 3 0x08 instructions
			state 1000000 1000000 0 0 3
			task 1000000 7 7 1 1 1 0 app
			task 1000000 8 8 1 1 1 0 rival
			switch 1000000 7 7 0
			$(ticks 0 1 2)
			departure 1
			switch 3000000 8 8 0
			$(ticks 0 3 4)
			departure 4
			switch 5000000 7 7 0
			$(ticks 0 5 6)
			gap 10000000 2 0
			sample 10000000 0 6000000 3 3000000
			$(ticks 0 10)
			ring 0
			state 1000000 1000000 0 1 4
			task 1000000 9 9 1 1 1 0 other
			switch 1000000 9 9 0
			$(ticks 1 1 2 3 4)
			state 5000000 1000000 5 1
			sample 6000000 1 2000000
			sample 7000000 1 2000000
			state 7000000 1000000 3
			state 9000000 1000000 4 1
			sample 10000000 1 2000000
			sample 11000000 1 2000000
			ring 1
			state 1000000 10000000 0 5
			waiting 1000000 2
			switch 1000000 0 0 0
			state 5000000 10000000 6 2
			waiting 5000000 5
			sample 11000000 2 12000000 5 2000000
			ring 2
			chunk 7 7 0 0 0 0 0
		END
		{
			span_packets 7 short 1500000 2000000
			span_packets 7 long 5000000 10000000 4000000
		} | join_chunks
		echo end
	} | "$helpers/write_capture" >a.pmu
}

# ticks CPU MILLISECOND...: the ordinary samples that end then.
ticks() {
	cpu=$1
	shift
	for millisecond; do
		echo "sample $((millisecond + 1))000000 $cpu 2000000 $((cpu + 3)) 1000000"
	done
}

# page_data FILE: the JSON in a page.
page_data() {
	sed -n '/^<script type="application\/json"/{n;p;}' "$1"
}

# is_true FILE FILTER [JQ_OPTION...]
is_true() {
	file=$1 filter=$2
	shift 2
	jq -e "$@" "$filter" "$file" >/dev/null || fail "not true: $filter of $(cut -c -300 "$file" | head -n 70)"
}
