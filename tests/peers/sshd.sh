#!/bin/sh
# Runs an sshd on loopback until it is killed. Its files are in the folder $1, its port is $2, and $1/key logs in.
set -eu
cd "$1"
[ -e key ] || ssh-keygen -q -t ed25519 -N '' -f key
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
exec "$3" -D -e -f /dev/null -h "$PWD/key" -p "$2" -o ListenAddress=127.0.0.1 -o PidFile=none -o StrictModes=no \
    -o AuthorizedKeysFile="$PWD/key.pub" -o PasswordAuthentication=no -o UsePAM=no -o KexAlgorithms=curve25519-sha256
