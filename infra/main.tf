terraform {
  required_version = ">= 1.11"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }

  # scripts/setup.sh creates the bucket and passes its name to "terraform init".
  backend "gcs" {
    prefix = "terraform"
  }
}

provider "google" {
  project = var.project_id
  region  = var.region
}

data "google_project" "this" {}

locals {
  # The scripts and cloudbuild.yaml find the service and its images by this name.
  name = "gmail-mcp"

  sign_in  = var.oauth_client_id != null
  iam_only = var.invocation == "iam"
  alerting = length(var.alert_emails) > 0

  # Cloud Run's deterministic URL, which is known before the service exists.
  run_url = "https://${local.name}-${data.google_project.this.number}.${var.region}.run.app"
  url     = coalesce(var.public_url, local.run_url)
}

resource "google_project_service" "api" {
  for_each = toset(compact([
    "artifactregistry.googleapis.com",
    "cloudbuild.googleapis.com",
    "gmail.googleapis.com",
    "iam.googleapis.com",
    "logging.googleapis.com",
    "run.googleapis.com",
    "secretmanager.googleapis.com",
    "storage.googleapis.com",
    var.upstream == "google-mcp" ? "gmailmcp.googleapis.com" : null,
    local.iam_only ? "iamcredentials.googleapis.com" : null,
    local.alerting ? "monitoring.googleapis.com" : null,
  ]))

  service = each.key

  # Other things in the project may use the same APIs.
  disable_on_destroy = false
}
