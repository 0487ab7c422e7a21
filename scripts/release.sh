#!/usr/bin/env bash
# Gives the traffic to IMAGE if it passes scripts/check. The pipeline ends with this script,
# and with an older image it is the rollback. CHECK may name a built copy of scripts/check.
#
# Pass or fail, it leaves the traffic following the latest revision, and that revision on
# checked code. This is what lets Terraform change settings without knowing about images.
set -euo pipefail

if [[ $# -ne 1 || ! $1 =~ ^([a-z0-9-]+)-docker\.pkg\.dev/([a-z0-9-]+)/gmail-mcp/gmail-mcp[:@].+$ ]]; then
  echo "Usage: scripts/release.sh REGION-docker.pkg.dev/PROJECT/gmail-mcp/gmail-mcp:TAG" >&2
  exit 2
fi
image=$1 region=${BASH_REMATCH[1]} project=${BASH_REMATCH[2]}

run() { gcloud run "$@" --project="$project" --region="$region" --quiet; }
describe() { run services describe gmail-mcp --format="value($1)"; }
traffic() { run services update-traffic gmail-mcp "$@" --format=none; }
serving_revision() { describe 'status.traffic.filter("percent=100").extract(revisionName).flatten()'; }

# Prints the name of a new revision that has no traffic. --tag is left out on purpose: it
# makes gcloud write the revision's name into the service, where Terraform sees it as drift.
create_revision() {
  run deploy gmail-mcp --image="$1" --no-traffic --format='value(status.latestCreatedRevisionName)'
}

require_newest() {
  [[ $(describe status.latestCreatedRevisionName) == "$1" ]] && return
  echo "Another release began after $1, and decides where the traffic goes." >&2
  return 1
}

promote() {
  require_newest "$1"
  traffic --to-latest --remove-tags=candidate
  # "Latest" may have come to mean a revision that nobody has checked yet.
  require_newest "$1" || traffic --to-revisions="$1=100"
}

check_candidate() {
  local url
  url=$(describe 'status.traffic.filter("tag=candidate").extract(url).flatten()')
  if [[ $invocation == iam ]]; then
    # A service account must name the service as the audience. A person's account cannot.
    GMAIL_MCP_ID_TOKEN=$(gcloud auth print-identity-token --audiences="$(describe status.url)" 2>/dev/null ||
      gcloud auth print-identity-token)
    export GMAIL_MCP_ID_TOKEN
  fi
  "$CHECK" "$url"
}

# Left in the service's template, a refused image would go live with the next apply.
withdraw() {
  local newest_image serving_image revision
  echo "Not released: $image" >&2
  newest_image=$(describe 'spec.template.spec.containers[0].image')
  [[ $newest_image == "$image" ]] || return 0
  # gcloud reports an error here while the newest revision cannot start.
  traffic --remove-tags=candidate || true
  serving_image=$(run revisions describe "$(serving_revision)" --format='value(spec.containers[0].image)')
  revision=$(create_revision "$serving_image")
  promote "$revision"
  echo "Still serving $serving_image" >&2
}

if [[ -z ${CHECK:-} ]]; then
  cd "$(dirname "$0")/.."
  CHECK=bin/check
  go build -o "$CHECK" ./scripts/check
fi

invocation=$(describe metadata.labels.invocation)
if [[ -z $(serving_revision) ]]; then
  echo "No single revision has all the traffic, so there is none to fall back to. End the split first." >&2
  exit 1
fi

# The attempt runs in a subshell, so that this shell outlives its failure or a Ctrl-C.
# Testing it with "if" or "||" would turn off set -e inside it.
trap : INT TERM
set +e
(
  set -e
  candidate=$(create_revision "$image")
  traffic --update-tags="candidate=$candidate"
  check_candidate
  promote "$candidate"
  echo "Released $image as $candidate"
)
status=$?
set -e
[[ $status -eq 0 ]] || withdraw
exit "$status"
