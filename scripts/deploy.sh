#!/usr/bin/env bash
# Sends this checkout through cloudbuild.yaml, as a push would. scripts/setup.sh comes first.
set -euo pipefail

if [[ $# -ne 0 ]]; then
  echo "Usage: scripts/deploy.sh" >&2
  exit 2
fi
cd "$(dirname "$0")/.."

output() { terraform -chdir=infra output -raw "$1"; }

# With an empty state, Terraform prints a warning in place of the value, and succeeds.
if ! image=$(output image) || [[ ! $image =~ ^[a-z0-9-]+-docker\.pkg\.dev/([a-z0-9-]+)/ ]]; then
  echo "This checkout knows of no deployment. Run scripts/setup.sh PROJECT first." >&2
  exit 1
fi
project=${BASH_REMATCH[1]}
account=$(output build_service_account)
bucket=$(output source_bucket)

gcloud builds submit . --config=cloudbuild.yaml --project="$project" --service-account="$account" \
  --gcs-source-staging-dir="gs://$bucket/source" --substitutions="_IMAGE=$image"
