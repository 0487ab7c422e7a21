# scripts/setup.sh adds the values, which keeps them out of plans and state.

resource "google_secret_manager_secret" "key" {
  secret_id = "${local.name}-key"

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

# Exists with sign-in off too, so that turning it off does not destroy the value.
resource "google_secret_manager_secret" "oauth_client" {
  secret_id = "${local.name}-oauth-client-secret"

  replication {
    user_managed {
      replicas {
        location = var.region
      }
    }
  }

  lifecycle {
    ignore_changes = [replication]
  }

  depends_on = [google_project_service.api]
}

resource "google_secret_manager_secret_iam_member" "key" {
  secret_id = google_secret_manager_secret.key.id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.runtime.member
}

resource "google_secret_manager_secret_iam_member" "oauth_client" {
  count = local.sign_in ? 1 : 0

  secret_id = google_secret_manager_secret.oauth_client.id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.runtime.member
}
