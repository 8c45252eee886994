#!/usr/bin/env bash
# Writes tls.crt, tls.key and ca.crt for `reseat run --tls-dir FOLDER`, valid for a year.
# Run again, it renews the certificate under the same authority. OPENSSL names the program to use.
set -euo pipefail

if [ $# -lt 2 ]; then
  echo "usage: $0 FOLDER NAME-OR-IP..." >&2
  exit 2
fi
folder=$1
shift

names=
for name in "$@"; do
  if [[ $name =~ ^[0-9.]+$ || $name == *:* ]]; then
    names+=",IP:$name"
  else
    names+=",DNS:$name"
  fi
done

# A configuration of its own keeps the system's default extensions out.
new_certificate() {
  "${OPENSSL:-openssl}" req -config <(printf '[req]\ndistinguished_name=req\n') \
    -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 "$@"
}

umask 077
mkdir -p -- "$folder"
cd -- "$folder"
if [ ! -e ca.key ] && [ ! -e ca.crt ]; then
  new_certificate -keyout ca.key -out ca.crt -days 3650 -subj "/CN=reseat CA" \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
fi
new_certificate -keyout tls.key.new -out tls.crt.new -days 365 -subj /CN=reseat \
  -CA ca.crt -CAkey ca.key -addext "subjectAltName=${names#,}" -addext extendedKeyUsage=serverAuth
mv tls.key.new tls.key
mv tls.crt.new tls.crt
echo "wrote tls.crt, tls.key and ca.crt to $folder"
