/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring that overwrites, for spin. The writer moves the tail and then overwrites;
 * the reader copies and then loads the tail. Either pair may swap unless its
 * barrier is 1 on the command line. ring.pml covers the head.
 */
#define SLOTS	2
#define PACKETS	5

byte data[SLOTS], head, tail;

active proctype writer()
{
	do
	:: head == PACKETS -> break
	:: head < SLOTS -> data[head] = head + 1; head++
	:: head >= SLOTS && head < PACKETS ->
		if
		:: tail++; data[head % SLOTS] = head + 1
		:: !WRITER_FENCES -> data[head % SLOTS] = head + 1; tail++
		fi;
		head++
	od
}

active proctype reader()
{
	byte position, packet, whole;

	atomic { head > tail -> position = tail };
	if
	:: packet = data[position % SLOTS]; whole = tail
	:: !READER_FENCES -> whole = tail; packet = data[position % SLOTS]
	fi;
	assert(position < whole || packet == position + 1)
}
