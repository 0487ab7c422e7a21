locals {
  alerts = {
    errors = {
      filter = "httpRequest.status>=500 OR jsonPayload.outcome=(\"internal\" OR \"unavailable\" OR \"unknown_outcome\" OR \"api_disabled\")"
      advice = "A call failed for a reason that its caller cannot fix. The log entry's outcome names the cause."
    }
    quota = {
      filter = "jsonPayload.outcome=\"quota\" OR httpRequest.status=429"
      advice = "Gmail refused a call for quota, or Cloud Run had no instance left. Sum quotaUnits by user, or raise max_instances."
    }
  }
}

resource "google_monitoring_notification_channel" "email" {
  for_each = var.alert_emails

  display_name = "${local.name}: ${each.key}"
  type         = "email"
  labels       = { email_address = each.key }

  # Without this, an address cannot be removed while a policy still lists it.
  force_delete = true

  depends_on = [google_project_service.api]
}

resource "google_monitoring_alert_policy" "log" {
  for_each = local.alerting ? local.alerts : {}

  display_name          = "${local.name}: ${each.key}"
  combiner              = "OR"
  notification_channels = [for channel in google_monitoring_notification_channel.email : channel.name]

  conditions {
    display_name = each.key
    condition_matched_log {
      filter = "resource.type=\"cloud_run_revision\" AND resource.labels.service_name=\"${local.name}\" AND (${each.value.filter})"
    }
  }

  alert_strategy {
    auto_close = "3600s"
    notification_rate_limit {
      period = "3600s"
    }
  }

  documentation {
    content = each.value.advice
  }
}
