# The service as a release leaves it, with one setting changed by hand. It has the root
# module's address, so a test can hand its state to the root module.

terraform {
  required_version = ">= 1.11"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }
}

resource "google_cloud_run_v2_service" "function" {
  name           = "gmail-mcp"
  location       = "us-central1"
  client         = "gcloud"
  client_version = "528.0.0"

  traffic {
    type    = "TRAFFIC_TARGET_ALLOCATION_TYPE_LATEST"
    percent = 100
  }

  template {
    labels = { "client.knative.dev/nonce" = "abcdefghij" }

    containers {
      image = "us-central1-docker.pkg.dev/acme-mail/gmail-mcp/gmail-mcp:released"

      env {
        name  = "GMAIL_MCP_ACCESS"
        value = "send"
      }
    }
  }
}
