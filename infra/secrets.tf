# scripts/setup.sh adds the values, which keeps them out of plans and state.

# The client's secret exists with sign-in off too, so that turning it off destroys no value.
resource "google_secret_manager_secret" "this" {
  for_each = toset(["key", "oauth-client-secret"])

  secret_id = "${local.name}-${each.key}"

  replication {
    user_managed {
      replicas {
        location = var.region
      }
    }
  }

  lifecycle {
    # Moving a replica replaces the secret, which would sign every user out.
    ignore_changes = [replication]
  }

  depends_on = [google_project_service.api]
}

resource "google_secret_manager_secret_iam_member" "runtime" {
  for_each = toset(compact(["key", local.sign_in ? "oauth-client-secret" : null]))

  secret_id = google_secret_manager_secret.this[each.key].id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.runtime.member
}
