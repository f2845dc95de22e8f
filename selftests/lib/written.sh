# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Lines for write_capture. Names have three letters, and times are below 2^32.

# text_word NAME: as one little-endian word.
text_word() {
	printf '%s\0' "$1" | od -An -tu4
}

# span_client PID EVENT EVENT NAME...: its one thread counts both, and has those spans from 1 on.
span_client() {
	echo "chunk 7 $1 0 0 0 0 0"
	client_="0xc0440000 24 $1 2 3 2 $(text_word "$2") $(text_word "$3")" bytes_=48 path_=0
	shift 3
	for name_; do
		client_="$client_ 0xc0450000 16 $((path_ += 1)) 0 $(text_word "$name_") 0"
		bytes_=$((bytes_ + 24))
	done
}

# span_run PATH START END COUNT COUNT
span_run() {
	client_="$client_ 0xc0460000 48 $1 0 $2 0 $3 0 3 0 $4 0 $5 0" bytes_=$((bytes_ + 56))
}

span_end() {
	echo "chunk 8 0xc0430000 $bytes_ 0 0 0 0 $client_"
}
