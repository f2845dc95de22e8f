# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Commands and options come from --help, so they are always those of the installed command.

# _pmupipe_words COMMAND CURRENT PREVIOUS
_pmupipe_words() {
	if [[ $COMP_CWORD -eq 1 && $2 == -* ]]; then
		echo --help --version
	elif [ "$COMP_CWORD" -eq 1 ]; then
		"$1" --help | awk '/^  / { print $1 }'
	elif [[ $3 == -e || $3 == --event ]]; then
		"$1" list | awk '!NF { software = 0 } software || $2 ~ /^r[0-9a-f]+$/ { print $1 }
			/^software event/ { software = 1 }'
	elif [[ $2 == -* ]]; then
		{ "$1" "${COMP_WORDS[1]}" --help && echo --help; } |
			grep -oE -- '--[a-z][-a-z]+' | sort -u
	fi
} 2>/dev/null

_pmupipe() {
	local current=$2 listed='' word

	# What follows is the workload's.
	for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
		[ "$word" != -- ] || return 0
	done
	[[ $current != *,* ]] || listed=${current%,*},
	mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$(_pmupipe_words "$@")" -- "${current##*,}")
}

complete -o default -F _pmupipe pmupipe
