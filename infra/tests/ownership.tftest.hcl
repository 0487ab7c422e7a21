mock_provider "google" {
  source = "./tests/mock"
}

variables {
  project_id = "acme-mail"
  upstream   = "rest"
  client_ids = ["*"]
}

run "release" {
  state_key = "deployment"

  module {
    source = "./tests/released"
  }
}

run "apply_after_a_release" {
  state_key = "deployment"

  assert {
    condition     = endswith(google_cloud_run_v2_service.function.template[0].containers[0].image, ":released")
    error_message = "An apply rolled the code back."
  }

  assert {
    condition = (
      google_cloud_run_v2_service.function.client == "gcloud" &&
      google_cloud_run_v2_service.function.client_version == "528.0.0" &&
      length(google_cloud_run_v2_service.function.template[0].labels) == 1 &&
      length(google_cloud_run_v2_service.function.traffic) == 1
    )
    error_message = "What gcloud writes during a release must not count as drift."
  }

  assert {
    condition     = [for env in google_cloud_run_v2_service.function.template[0].containers[0].env : env.value if env.name == "GMAIL_MCP_ACCESS"] == ["draft"]
    error_message = "A setting changed by hand must be put back."
  }
}

run "pinned_traffic_stops_the_plan" {
  command = plan

  override_resource {
    target          = google_cloud_run_v2_service.function
    override_during = plan
    values = {
      traffic_statuses = [
        { type = "TRAFFIC_TARGET_ALLOCATION_TYPE_REVISION", revision = "gmail-mcp-00001-abc", percent = 100, tag = "", uri = "" },
      ]
    }
  }

  expect_failures = [google_cloud_run_v2_service.function]
}
