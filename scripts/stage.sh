#!/usr/bin/env bash
# Writes the source that Google's Go buildpack accepts: the packages that the function
# links, under a root package that imports it.
set -euo pipefail

if [[ $# -ne 1 || -z $1 ]]; then
  echo "Usage: scripts/stage.sh DIR" >&2
  exit 2
fi
mkdir -p -- "$1"
if [[ -n $(ls -A -- "$1") ]]; then
  echo "$1 is not empty. Give a new or empty directory." >&2
  exit 1
fi
stage=$(CDPATH='' cd -- "$1" && pwd)
cd "$(dirname "$0")/.."

module=$(go list -m)
files=$(GOOS=linux GOARCH=amd64 go list -deps -f '
  {{- if and .Module .Module.Main}}
    {{- range .GoFiles}}{{$.ImportPath}}/{{.}}{{"\n"}}{{end}}
    {{- range .EmbedFiles}}{{$.ImportPath}}/{{.}}{{"\n"}}{{end}}
  {{- end}}' ./functions/gmailmcp)

while IFS= read -r file; do
  file=${file#"$module"/}
  mkdir -p "$stage/${file%/*}"
  cp "$file" "$stage/$file"
done <<<"$files"

# The buildpack refuses a go.mod that it cannot write.
install -m 644 go.mod go.sum "$stage"

cat >"$stage/entry.go" <<EOF
// Package entry is where the buildpack looks for the function.
package entry

import (
	// Only with this import does the buildpack expect a function that registers itself.
	_ "github.com/GoogleCloudPlatform/functions-framework-go/functions"

	_ "$module/functions/gmailmcp"
)
EOF
