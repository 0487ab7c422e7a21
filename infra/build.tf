locals {
  image = "${var.region}-docker.pkg.dev/${var.project_id}/${google_artifact_registry_repository.images.repository_id}/${local.name}"
}

resource "google_storage_bucket" "source" {
  name                        = "${local.name}-source-${data.google_project.this.number}"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  # An upload is read once, by its build.
  force_destroy = true

  lifecycle_rule {
    condition {
      age = 7
    }
    action {
      type = "Delete"
    }
  }

  depends_on = [google_project_service.api]
}

resource "google_artifact_registry_repository" "images" {
  repository_id          = local.name
  location               = var.region
  format                 = "DOCKER"
  cleanup_policy_dry_run = false

  cleanup_policies {
    id     = "delete-after-30-days"
    action = "DELETE"
    condition {
      tag_state  = "ANY"
      older_than = "2592000s"
    }
  }

  # A keep policy wins over a delete policy.
  cleanup_policies {
    id     = "keep-newest"
    action = "KEEP"
    most_recent_versions {
      keep_count = 20
    }
  }

  depends_on = [google_project_service.api]
}

resource "google_service_account" "build" {
  account_id   = "${local.name}-build"
  display_name = "Builds and releases gmail-mcp"

  depends_on = [google_project_service.api]
}

resource "google_project_iam_member" "build" {
  for_each = toset([
    "roles/logging.logWriter",
    # gcloud waits on Cloud Run operations, which belong to the project and not to the service.
    "roles/run.viewer",
  ])

  project = var.project_id
  role    = each.key
  member  = google_service_account.build.member
}

resource "google_storage_bucket_iam_member" "build" {
  bucket = google_storage_bucket.source.name
  role   = "roles/storage.objectViewer"
  member = google_service_account.build.member
}

resource "google_artifact_registry_repository_iam_member" "build" {
  repository = google_artifact_registry_repository.images.name
  location   = var.region
  role       = "roles/artifactregistry.writer"
  member     = google_service_account.build.member
}

resource "google_cloud_run_v2_service_iam_member" "build" {
  for_each = toset(compact(["roles/run.developer", local.iam_only ? "roles/run.invoker" : null]))

  name     = google_cloud_run_v2_service.function.name
  location = var.region
  role     = each.key
  member   = google_service_account.build.member
}

resource "google_service_account_iam_member" "build_deploys_as_runtime" {
  service_account_id = google_service_account.runtime.name
  role               = "roles/iam.serviceAccountUser"
  member             = google_service_account.build.member
}

resource "google_service_account_iam_member" "build_id_token" {
  count = local.iam_only ? 1 : 0

  service_account_id = google_service_account.build.name
  role               = "roles/iam.serviceAccountOpenIdTokenCreator"
  member             = google_service_account.build.member
}

resource "google_cloudbuild_trigger" "push" {
  count = var.trigger == null ? 0 : 1

  name            = local.name
  filename        = "cloudbuild.yaml"
  service_account = google_service_account.build.id
  substitutions   = { _IMAGE = local.image }

  # A trigger lives in its connection's region, which need not be the function's.
  location = split("/", var.trigger.repository)[3]

  repository_event_config {
    repository = var.trigger.repository
    push {
      branch = "^${replace(var.trigger.branch, ".", "\\.")}$"
    }
  }
}
