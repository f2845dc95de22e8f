#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Boots Debian for arm64 under systemd within the guest, and runs lib/in_debian.sh there.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
set -e
top=$(readlink -f "$helpers/../..")
debs=$("$top/tools/vm/fetch" debian)
# The system that those make, which the first run sets up.
system=$debs/system.tar
mkdir -p "$top/build"
share=$(mktemp -d "$top/build/packages.XXXXXX")
trap 'rm -rf "$share"' EXIT

# in_guest SCRIPT: with /debian on tmpfs as its working directory.
in_guest() {
	"$top/tools/vm/run" --kernel 6.1 --cpus 2 --timeout 7200 --share "$share" -- sh -ec "
		rmmod pmupipe
		mkdir /debian
		mount -t tmpfs -o size=90%,mode=755 tmpfs /debian
		cd /debian
		tar -xf /share/system.tar
		$1"
}

# dpkg needs the essential programs in place before it can install them.
set_up_system() {
	local root=$share/root deb name

	mkdir -p "$root"/usr/{bin,sbin,lib} "$share/debs"
	for name in bin sbin lib; do
		ln -s usr/$name "$root/$name"
	done
	for deb in "$debs"/*.deb; do
		cp "$deb" "$share/debs"
		[[ $(dpkg-deb -f "$deb" Priority) == required || $deb == */lib*.deb ]] || continue
		dpkg-deb --fsys-tarfile "$deb" | tar -xC "$root" --keep-directory-symlink \
			--exclude=./usr/{share/{doc,man,locale},include,lib/gcc}
	done
	mkdir -p "$root/var/lib/dpkg" "$root/debs"
	ln -s mawk "$root/usr/bin/awk"
	printf 'path-exclude=/usr/share/%s/*\n' locale info >"$root/etc/dpkg/dpkg.cfg.d/small"
	tar -cf "$share/system.tar" -C "$root" --owner=0 --group=0 .
	# shellcheck disable=SC2016 # for the guest
	in_guest 'mount -o bind /share/debs debs; mount -o bind /dev dev; mount -t proc proc proc
		export DEBIAN_FRONTEND=noninteractive
		dpkg="chroot . dpkg --force-depends,unsafe-io"
		$dpkg -i debs/base-passwd.deb
		$dpkg -i debs/base-files.deb
		$dpkg -i debs/dpkg.deb debs/libc6.deb
		$dpkg --unpack --skip-same-version debs/*.deb
		$dpkg --configure -a
		umount debs dev proc
		tar -cf /share/ready.tar .' >"$share/log" 2>&1 || fail "$(tail -n 40 "$share/log")"
	mv "$share/ready.tar" "$system"
}

"$top/tools/dist/make-deb" arm64 >&2
[ -e "$system" ] || set_up_system
cp "$system" "$top"/build/deb/arm64/*.deb "$share"
cp -r "$helpers" "$share"
git -C "$top" archive HEAD >"$share/checkout.tar"
make -sC "$top" install-selftests FOR=guest INSTALL_PATH="$share/kselftest" >/dev/null
cat >"$share/test.service" <<-EOF
	[Unit]
	SuccessAction=exit
	FailureAction=exit
	[Service]
	Type=oneshot
	ExecStart=/bin/sh -c '/share/lib/in_debian.sh >/share/results 2>&1'
EOF

# As a container, so that the guest's own first process can still watch the kernel.
in_guest 'mkdir share
	cp /share/test.service etc/systemd/system
	mount -o bind /share share
	mount -t devtmpfs devtmpfs dev
	container=other unshare -mpf sh -c "mount --move . /
		exec chroot . /lib/systemd/systemd --unit=test.service --log-target=null --show-status=no" ||
		echo "# systemd ended with status $?"
	cat /share/results
	tail -n 1 /share/results | grep -q ^ok && ! grep -q "^not ok" /share/results'
