/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring with one writer and one reader, for spin. A CPU may swap its access to
 * the data with its access to a position next to it, unless a barrier forbids
 * that. Dependencies order nothing here, which is weaker than Arm.
 *
 * Each of the four barriers is 1 or 0 on the command line.
 */
#define SLOTS	2
#define PACKETS	5

byte data[SLOTS], head, tail;

active proctype writer()
{
	byte next = 0, known_tail = 0;

	do
	:: next == PACKETS -> break
	:: next < PACKETS ->
		bool written = false;

		/* Like the module, it loads the tail only when it seems to have no room. */
		if
		:: next - known_tail == SLOTS ->
			if
			:: !WRITER_ACQUIRES -> data[next % SLOTS] = next + 1; written = true
			:: skip
			fi;
			atomic { next - tail < SLOTS -> known_tail = tail }
		:: else
		fi;
		if
		:: !written -> data[next % SLOTS] = next + 1; head = next + 1
		:: !written && !WRITER_RELEASES -> head = next + 1; data[next % SLOTS] = next + 1
		:: written -> head = next + 1
		fi;
		next++
	od
}

active proctype reader()
{
	byte next = 0, known_head = 0, packet;

	do
	:: next == PACKETS -> break
	:: next < PACKETS ->
		bool loaded = false;

		if
		:: next == known_head ->
			if
			:: !READER_ACQUIRES -> packet = data[next % SLOTS]; loaded = true
			:: skip
			fi;
			atomic { head > next -> known_head = head }
		:: else
		fi;
		if
		:: !loaded -> packet = data[next % SLOTS]; tail = next + 1
		:: !loaded && !READER_RELEASES -> tail = next + 1; packet = data[next % SLOTS]
		:: loaded -> tail = next + 1
		fi;
		assert(packet == next + 1);
		next++
	od
}
